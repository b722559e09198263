/*
 * A stack that is deeper than its copy is completed from the kernel's chain, which stops in the C
 * library just above main. Its thread's other stacks go on to the entry point:
 *
 *     _start -> __libc_start_main -> __libc_start_call_main -> main -> parse
 *                                    __libc_start_call_main -> main -> match -> match -> ...
 *
 * The two would be separate towers in a flame graph. So the shorter is given the other's
 * start-up frames. Either may be sampled first, so this is done after the stacks were interned.
 */
#pragma once

#include "base/hash_map.h"
#include "report/profile/profile.h"

/* All zeros is an empty one. */
struct one_root {
	struct hash_map moved_stacks; /* by the old stack, and the new callers of its first frame */
};

/* Moves samples to longer stacks. It may be called again as the profile grows. */
void one_root_join(struct one_root *joiner, struct profile *profile);
void one_root_release(struct one_root *joiner);
