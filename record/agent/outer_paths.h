/*
 * Where a file that a process sees in its container or chroot may lie in the agent's own view.
 * Unlike /proc/PID/root, such a path outlasts the process.
 */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

/* Appends candidates, the longest-lived first. The caller checks which of them is the file. */
void outer_paths_list(uint32_t pid, const char *inner_path, struct arena *storage,
		      string_list *paths);
/* The part of that which two files in the format of /proc/PID/mountinfo decide. */
void outer_paths_by_mounts(const char *inner_mountinfo, const char *own_mountinfo,
			   const char *inner_path, struct arena *storage, string_list *paths);
