/*
 * Makes the stacks of Android's Java and Kotlin code read as they were written. ART puts its
 * interpreter and trampolines between each two methods, and runs one method in several forms:
 *
 *     run (dex) -> MterpInvoke -> art_quick_invoke_stub -> run (JIT) -> nterp_helper -> draw (dex)
 *
 * That becomes `run -> draw`. The sampled frame always stays, so flat tables agree with graphs.
 */
#pragma once

#include "report/profile/profile.h"

/* Does nothing to a recording with no such code. Call it once, when the profile is whole. */
void java_stacks_tidy(struct profile *profile, bool show_art_frames);
