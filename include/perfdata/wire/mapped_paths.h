/* What a mapping's path says about its memory. The agent and the host must agree on this. */
#pragma once

#include "base/text.h"

#define JIT_MAP_FORMAT "/tmp/perf-%" PRIu32 ".map"

/* What perf calls "[JIT] tid N" when it is executable. */
static inline bool path_is_anonymous(const char *path)
{
	return strcmp(path, "//anon") == 0 || strcmp(path, "[heap]") == 0 ||
	       text_starts_with(path, "/dev/zero") || text_starts_with(path, "/anon_hugepage") ||
	       text_starts_with(path, "[stack") || text_starts_with(path, "/SYSV");
}

/* .NET and ART keep their code here. perf shows such memory under its own name. */
static inline bool path_is_named_memory(const char *path)
{
	return text_starts_with(path, "/memfd:") || text_starts_with(path, "[anon:") ||
	       text_starts_with(path, "/dev/ashmem/");
}

/* A JIT maps its jit-PID.dump only so that the recording tells where the file is. */
static inline bool path_is_jit_dump(const char *path)
{
	const char *number = text_after(path_basename(path), "jit-");

	return number && *number >= '0' && *number <= '9' && text_ends_with(number, ".dump");
}

/* The pid with which a process names its map, from the text of its /proc/PID/status; or 0. */
static inline uint32_t status_inner_pid(const char *status)
{
	const char *line = strstr(status, "\nNSpid:");
	const char *last = line ? memrchr(line, '\t', strcspn(line + 1, "\n") + 1) : NULL;

	return last ? strtoul(last, NULL, 10) : 0;
}
