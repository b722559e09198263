/* Follows the paths through a piece of code, each once. */
#include "base/vector.h"
#include "machine.h"

#define MAX_WAITING_PATHS 1024
#define VISITED_BITS 12

typedef VECTOR(struct machine) path_list;

struct explorer {
	const struct exploration *exploration;
	path_list paths, paths_after_calls;
	size_t visited_count;
	uint32_t visited[1 << VISITED_BITS]; /* starts of blocks, and literals */
};

static bool is_first_visit(struct explorer *explorer, uint64_t image_vaddr)
{
	uint32_t key = (uint32_t)image_vaddr | explorer->exploration->code->architecture->thumb_bit;

	key = ~key;
	uint32_t at = key * UINT32_C(0x9e3779b1) >> (32 - VISITED_BITS);

	for (; explorer->visited[at]; at = (at + 1) % ARRAY_SIZE(explorer->visited))
		if (explorer->visited[at] == key)
			return false;
	if (explorer->visited_count++ >= ARRAY_SIZE(explorer->visited) / 2)
		return false;
	explorer->visited[at] = key;
	return true;
}

static void postpone(path_list *list, const struct machine *machine, uint64_t pc)
{
	if (list->count < MAX_WAITING_PATHS) {
		vector_reserve(list, list->count + 1);
		list->items[list->count] = *machine;
		list->items[list->count++].pc = pc;
	}
}

static void fork_at(struct explorer *explorer, const struct machine *machine, uint64_t pc)
{
	if (is_first_visit(explorer, pc))
		postpone(&explorer->paths, machine, pc);
}

static void fork_at_cases(struct explorer *explorer, const struct machine *machine,
			  const struct instruction *instruction)
{
	uint64_t cases[MAX_TABLE_CASES];
	size_t count = instruction_table_cases(explorer->exploration->code, instruction, cases);

	for (size_t i = 0; i < count; i++)
		fork_at(explorer, machine, cases[i]);
}

/* Returns whether the path goes on. */
static bool follow(struct explorer *explorer, struct machine *machine,
		   const struct instruction *instruction)
{
	const struct exploration *exploration = explorer->exploration;
	const struct architecture *architecture = exploration->code->architecture;

	switch (instruction->flow) {
	case FLOW_NEXT:
	case FLOW_SYSCALL:
		return true;
	case FLOW_JUMP:
		machine->pc = instruction->target;
		machine->if_then = 0;
		return is_first_visit(explorer, machine->pc);
	case FLOW_BRANCH:
		fork_at(explorer, machine, instruction->target);
		return is_first_visit(explorer, machine->pc);
	case FLOW_TABLE:
		fork_at_cases(explorer, machine, instruction);
		return false;
	case FLOW_CALL:
		machine_return_from_call(machine, architecture);
		if ((machine->pc & ~architecture->thumb_bit) != exploration->end)
			postpone(&explorer->paths_after_calls, machine, machine->pc);
		return false;
	default:
		return false;
	}
}

static void apply_if_then(struct machine *machine, struct instruction *instruction)
{
	uint8_t state = machine->if_then;

	if (state)
		instruction->condition = MIN(state >> 4, CONDITION_ALWAYS);
	machine->if_then =
		state & 7 ? (state & 0xe0) | ((state << 1) & 0x1f) : instruction->if_then;
}

/*
 * Decides whether this path runs an instruction. One that moves the stack or leaves splits the
 * path in two, and those that follow on the same condition go the same way.
 */
static bool passes_condition(struct explorer *explorer, struct machine *machine,
			     struct instruction *instruction)
{
	unsigned int condition = instruction->condition;
	unsigned int stack_pointer = explorer->exploration->code->architecture->stack_pointer;

	if (condition == CONDITION_ALWAYS) {
		if (!instruction->if_then)
			machine->assumed_condition = CONDITION_ALWAYS;
		return true;
	}
	if (machine->assumed_condition >> 1 == condition >> 1)
		return machine->assumed_condition == condition;
	if (instruction->flow == FLOW_JUMP) {
		instruction->flow = FLOW_BRANCH;
	} else if (instruction->flow != FLOW_NEXT) {
		fork_at(explorer, machine, machine->pc);
	} else if (instruction_writes(instruction, stack_pointer)) {
		machine->assumed_condition = condition ^ 1;
		postpone(&explorer->paths, machine, machine->pc);
		machine->assumed_condition = condition;
	} else {
		for (size_t i = 0; i < instruction->effect_count; i++)
			if (instruction->effects[i].kind != EFFECT_STORE)
				instruction_clobber(instruction, instruction->effects[i].target);
		instruction->effect_count = 0;
	}
	return true;
}

static enum verdict run_path(struct explorer *explorer, struct machine *machine)
{
	const struct exploration *exploration = explorer->exploration;
	enum verdict verdict = EXPLORE_ON;
	struct instruction instruction;

	while (verdict == EXPLORE_ON) {
		if (!*exploration->budget)
			return EXPLORE_DONE;
		--*exploration->budget;
		if (exploration->is_confined &&
		    (machine->pc < exploration->start || machine->pc >= exploration->end))
			return EXPLORE_ELSEWHERE;
		if (exploration->arrive &&
		    exploration->arrive(exploration->context, machine) == EXPLORE_DONE)
			return EXPLORE_DONE;
		instruction_decode(exploration->code, machine->pc, &instruction);
		machine->pc += instruction.size;
		apply_if_then(machine, &instruction);
		if (!passes_condition(explorer, machine, &instruction))
			continue;
		if (instruction.literal_vaddr)
			is_first_visit(explorer, instruction.literal_vaddr);
		machine_execute(machine, exploration->code, &instruction);
		verdict = exploration->executed(exploration->context, machine, &instruction);
		if (verdict == EXPLORE_ON && !follow(explorer, machine, &instruction))
			verdict = EXPLORE_ELSEWHERE;
	}
	return verdict;
}

static bool next_path(struct explorer *explorer, struct machine *machine)
{
	if (!explorer->paths.count) {
		vector_for_each (path, &explorer->paths_after_calls)
			fork_at(explorer, path, path->pc);
		explorer->paths_after_calls.count = 0;
	}
	if (!explorer->paths.count)
		return false;
	*machine = explorer->paths.items[--explorer->paths.count];
	return true;
}

void machine_explore(const struct machine *machine, const struct exploration *exploration)
{
	struct explorer explorer = { .exploration = exploration };
	struct machine path = *machine;

	while (run_path(&explorer, &path) != EXPLORE_DONE && next_path(&explorer, &path))
		;
	vector_release(&explorer.paths);
	vector_release(&explorer.paths_after_calls);
}
