/* How a thread's or a function's name is written in a folded stack. */
#pragma once

#include "base/buffer.h"
#include "report/profile/names.h"

void folded_append_comm(struct buffer *text, const char *comm);
void folded_append_function(struct buffer *text, struct names *names, uint32_t number);
