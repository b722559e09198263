/* How a long name is cut to fit the kernel's name for a task. */
#pragma once

#include "base/text.h"

#define COMM_MAX_LENGTH 15

/* Android keeps the end of a package's name: "com.example.myapplication" is "e.myapplication". */
static inline bool comm_is_end_of_app(const char *comm, const char *name)
{
	return strlen(comm) == COMM_MAX_LENGTH && strchr(name, '.') && !strchr(name, '/') &&
	       text_ends_with(name, comm);
}

/* Whether a task that was given `name` would be called `comm`. Linux itself keeps the start. */
static inline bool comm_stands_for(const char *comm, const char *name)
{
	return strcmp(comm, name) == 0 || comm_is_end_of_app(comm, name) ||
	       (strlen(comm) == COMM_MAX_LENGTH && text_starts_with(name, comm));
}
