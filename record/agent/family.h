/* The processes that the user chose, and those that they start while the recording runs. */
#pragma once

#include "base/hash_map.h"
#include "perfdata/wire/request.h"

struct birth {
	uint64_t time_ns;
	uint32_t pid, parent_pid;
};

/* All zeros is an empty one, which stays so. */
struct family {
	id_list pids;
	VECTOR(struct birth) births; /* since the last update, of any process */
	bool takes_children;
};

void family_add(struct family *family, uint32_t pid);
void family_see_fork(struct family *family, uint32_t pid, uint32_t parent_pid, uint64_t time_ns);
/* Brings `pids` up to date. */
void family_update(struct family *family);
void family_release(struct family *family);
