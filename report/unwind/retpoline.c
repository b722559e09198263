/*
 * Unwinds out of a retpoline. Its top of stack holds first an address that is never returned to,
 * and then the jump's target. Either would be an invented caller.
 */
#include "analysis.h"

bool analyse_retpoline(const struct code_position *position, struct unwind_rule *rule)
{
	const struct architecture *architecture = position->code->architecture;
	const struct retpoline *retpoline = architecture->retpoline;

	if (!retpoline || position->vaddr.is_return)
		return false;
	for (size_t back = 0; back < retpoline->code.size; back++) {
		struct cursor code =
			code_cursor(position->code, position->vaddr.value - back, false);
		struct bytes found = cursor_bytes(&code, retpoline->code.size);

		if (code.failed || memcmp(found.data, retpoline->code.data, found.size) != 0)
			continue;
		int depth = back + 1 == found.size ? retpoline->depth_at_return : retpoline->depth;

		*rule = (struct unwind_rule){
			.kind = RULE_CALL,
			.stack_pointer = value_sum(architecture->stack_pointer,
						   depth + architecture->word_size),
			.return_addr = value_loaded(architecture->stack_pointer, depth),
		};
		return true;
	}
	return false;
}
