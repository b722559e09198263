/*
 * compare_with_cfi ELF: checks code analysis and EXIDX against the compiler's own CFI, at every
 * instruction that can be reached in every function. Prints TSV, and each difference as an error.
 */
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>

#include "../../../arch/arm/arm.h"
#include "../../../report/unwind/analysis.h"
#include "../../../report/unwind/cfi.h"
#include "../../../report/unwind/exidx.h"
#include "../../../report/unwind/machine.h"
#include "base/memory.h"

enum subject {
	NAMED,
	STRIPPED,
	EXIDX,
	MODE, /* whether ARM and Thumb code are told apart without symbols */
	SUBJECT_COUNT
};
enum outcome {
	SAME,
	DIFFERENT,
	OTHER_BASE,
	NO_ANSWER,
	OUTCOME_COUNT
};

static const char *const subject_names[] = { "named", "stripped", "exidx", "mode" };

struct comparison {
	struct code code;
	struct exidx exidx;
	Dwarf_CFI *eh_frame, *debug_frame;
	uint64_t function_start, function_end;
	uint64_t counts[SUBJECT_COUNT][OUTCOME_COUNT];
};

static bool analyse(const struct code_position *position, struct unwind_rule *rule)
{
	bool is_leaf = !position->vaddr.is_return &&
		       architecture_has_link_register(position->code->architecture);

	return (is_leaf && analyse_to_return(position, rule)) ||
	       analyse_from_entry(position, rule) || analyse_to_return(position, rule) ||
	       analyse_from_likely_entry(position, rule) || analyse_to_last_jump(position, rule);
}

static enum outcome judge(const struct unwind_rule *truth, const struct unwind_rule *rule,
			  bool is_return_addr)
{
	struct value expected = rule_find(truth, REGISTER_PC), found = rule_find(rule, REGISTER_PC);

	if (rule->kind != RULE_CALL)
		return NO_ANSWER;
	if (truth->stack_pointer.base != rule->stack_pointer.base ||
	    truth->stack_pointer.kind != rule->stack_pointer.kind)
		return OTHER_BASE;
	if (truth->stack_pointer.offset != rule->stack_pointer.offset)
		return DIFFERENT;
	/* Between a save and the first call, the register and its slot are equally right. */
	if (expected.kind != found.kind)
		return is_return_addr ? DIFFERENT : SAME;
	return expected.offset == found.offset ? SAME : DIFFERENT;
}

static void compare_at(struct comparison *comparison, uint64_t image_vaddr, bool is_return_addr)
{
	const struct architecture *architecture = comparison->code.architecture;
	uint64_t inner = (image_vaddr & ~architecture->thumb_bit) - is_return_addr;
	struct unwind_rule truth, rule;

	if ((!cfi_find_rule(comparison->eh_frame, architecture, inner, &truth) &&
	     !cfi_find_rule(comparison->debug_frame, architecture, inner, &truth)) ||
	    truth.kind != RULE_CALL)
		return;
	for (int subject = 0; subject < (is_return_addr ? MODE : EXIDX); subject++) {
		struct code_position position = { &comparison->code,
						  { image_vaddr, is_return_addr },
						  subject == NAMED ? comparison->function_start : 0,
						  subject == NAMED ? comparison->function_end : 0,
						  false };
		bool is_found = subject == EXIDX ? exidx_find_rule(&comparison->exidx, inner, &rule)
						 : analyse(&position, &rule);
		enum outcome outcome = is_found ? judge(&truth, &rule, is_return_addr) : NO_ANSWER;

		comparison->counts[subject][outcome]++;
		if (outcome == DIFFERENT)
			fprintf(stderr, "%s %s %" PRIx64 ": frame of %d, not %d\n",
				subject_names[subject], is_return_addr ? "return" : "sample",
				image_vaddr, rule.stack_pointer.offset, truth.stack_pointer.offset);
	}
}

static enum verdict compare_sample(void *context, const struct machine *machine)
{
	struct comparison *comparison = context;

	if (comparison->code.architecture->thumb_bit) {
		bool is_right =
			arm_looks_like_thumb(&comparison->code, machine->pc & ~UINT64_C(1)) ==
			(machine->pc & 1);

		comparison->counts[MODE][is_right ? SAME : DIFFERENT]++;
		if (!is_right)
			fprintf(stderr, "mode %" PRIx64 "\n", machine->pc);
	}
	compare_at(comparison, machine->pc, false);
	return EXPLORE_ON;
}

static enum verdict compare_return(void *comparison, const struct machine *machine,
				   const struct instruction *instruction)
{
	if (instruction->flow == FLOW_CALL)
		compare_at(comparison, machine->pc, true);
	return EXPLORE_ON;
}

static void compare_function(struct comparison *comparison, const GElf_Sym *symbol)
{
	size_t budget = symbol->st_size;
	struct machine machine;

	comparison->function_start = symbol->st_value & ~comparison->code.architecture->thumb_bit;
	comparison->function_end = comparison->function_start + symbol->st_size;
	machine_start(&machine, symbol->st_value);
	machine_explore(&machine,
			&(struct exploration){ &comparison->code, comparison->function_start,
					       comparison->function_end, true, &budget, comparison,
					       compare_sample, compare_return });
}

static void compare_symbols(struct comparison *comparison, Elf *elf)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
			continue;
		for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
			if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
			    !strstr(elf_strptr(elf, header.sh_link, symbol.st_name), ".cold"))
				compare_function(comparison, &symbol);
	}
}

static struct bytes bytes_in_code(void *code, uint64_t image_vaddr)
{
	struct cursor cursor = code_cursor(code, image_vaddr, false);

	return cursor_bytes(&cursor, cursor.left);
}

int main(int argc, char **argv)
{
	AUTO_CLOSE int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1;
	struct comparison comparison = { 0 };
	GElf_Ehdr header;
	GElf_Phdr segment;

	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);

	if (!gelf_getehdr(elf, &header))
		return 1;
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	const uint8_t *file = (const uint8_t *)elf_rawfile(elf, NULL);

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		struct code code = { architecture_if_decodable(
					     arch_from_elf_machine(header.e_machine)),
				     { file + segment.p_offset, segment.p_filesz },
				     segment.p_vaddr,
				     false };

		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			comparison.code = code;
		else if (segment.p_type == PT_ARM_EXIDX)
			comparison.exidx = (struct exidx){ code, bytes_in_code, &comparison.code };
	}
	comparison.eh_frame = dwarf_getcfi_elf(elf);
	comparison.debug_frame = dwarf_getcfi(dwarf);
	if (comparison.code.architecture)
		compare_symbols(&comparison, elf);
	puts("subject\tsame\tdifferent\tother_base\tno_answer");
	for (int subject = 0; subject < SUBJECT_COUNT; subject++) {
		fputs(subject_names[subject], stdout);
		for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++)
			printf("\t%" PRIu64, comparison.counts[subject][outcome]);
		putchar('\n');
	}
	dwarf_cfi_end(comparison.eh_frame);
	dwarf_end(dwarf);
	elf_end(elf);
	return 0;
}
