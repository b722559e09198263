/* What the kernel does not report: the tasks that were there before the recording. */
#pragma once

#include "mmap_writer.h"
#include "target.h"

/* Records the names and mappings that the target's tasks already have, as the kernel would have. */
void running_tasks_describe(const struct target *target, struct mmap_writer *mmaps);
