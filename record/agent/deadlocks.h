/* Finds the threads of a process that wait for each other's mutexes, with no time limit. */
#pragma once

#include "sleepers.h"

/* Notes each thread of each such cycle, with the one that it waits for. */
void deadlocks_note(struct sleepers *sleepers, struct note_writer *notes, uint32_t pid);
