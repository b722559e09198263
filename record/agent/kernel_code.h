/* All that names kernel addresses: the kernel's own functions, later modules and BPF programs. */
#pragma once

#include "kernel_maps.h"

struct kernel_code;

/* `maps` must outlive the result. Code that comes later needs the samples' clock to be placed. */
struct kernel_code *kernel_code_create(struct kernel_maps *maps, bool times_are_monotonic);
/* Records the code that has come and gone. Call it at the start, and before each round's samples.
 */
void kernel_code_look(struct kernel_code *code, struct records *records);
void kernel_code_hit(struct kernel_code *code, uint64_t runtime_addr);
/* These two are as in kernel_symbols.h. */
void kernel_code_end_hits(struct kernel_code *code);
bool kernel_code_work(struct kernel_code *code, struct note_writer *notes, uint64_t deadline_ns);
void kernel_code_destroy(struct kernel_code *code);
