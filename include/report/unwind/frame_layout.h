/* Tells from a function's code what kind of frame pointer it keeps. */
#pragma once

#include "arch/descriptor.h"

/*
 * `function` is its bytes, from its first instruction. A function that calls nothing may have no
 * frame even in a build with frame pointers.
 */
enum frame_layout frame_layout_of(enum arch arch, struct bytes function, bool is_thumb);

/* Whether a call can be reached in it. False for an architecture that perfrig cannot decode. */
bool function_makes_calls(enum arch arch, struct bytes function, bool is_thumb);
