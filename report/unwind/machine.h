/* Runs code on symbolic values, along every path, to learn what it does with the stack. */
#pragma once

#include "rule.h"

struct stack_slot {
	struct value address, contents;
};

/* Values are in terms of the registers where the run began. */
struct machine {
	uint64_t pc;
	struct value registers[REGISTER_COUNT];
	/* Once code has loaded the stack pointer from memory, REGISTER_SCRATCH stands for this. */
	struct value loaded_stack_pointer;
	uint8_t if_then;
	uint8_t assumed_condition;	 /* of the conditional instructions that were just run */
	bool has_reloaded_link_register; /* with the value that it had at the start */
	uint8_t slot_count;
	struct stack_slot slots[32]; /* oldest first */
};

void machine_start(struct machine *machine, uint64_t image_vaddr);
/* Forgets what a called function may change. */
void machine_return_from_call(struct machine *machine, const struct architecture *architecture);
/* Applies the effects, whatever the condition. The PC stays. */
void machine_execute(struct machine *machine, const struct code *code,
		     const struct instruction *instruction);
struct value machine_load(const struct machine *machine, struct value address);
/* In a run from a function's entry: the record that a frame pointer now points at, or NULL. */
const struct record_layout *machine_find_record(const struct machine *machine,
						const struct architecture *architecture);

enum verdict {
	EXPLORE_ON,
	EXPLORE_ELSEWHERE, /* This path is of no more use. */
	EXPLORE_DONE,
};

struct exploration {
	const struct code *code;
	/* No call returns to `end`. If `is_confined`, no path leaves [start, end) either. */
	uint64_t start, end;
	bool is_confined;
	size_t *budget; /* instructions left to run */
	void *context;
	/* Before an instruction; may be NULL. */
	enum verdict (*arrive)(void *context, const struct machine *machine);
	/* After its effects, with the PC at the instruction that follows it in memory. */
	enum verdict (*executed)(void *context, const struct machine *machine,
				 const struct instruction *instruction);
};

/*
 * Paths that cross fewer calls come first, because a call may never return, and what follows it
 * is then not its continuation.
 */
void machine_explore(const struct machine *machine, const struct exploration *exploration);
