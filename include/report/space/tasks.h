/* Follows a recording's threads, their names and their mappings, event by event. */
#pragma once

#include "report/space/address_space.h"
#include "symfs/symbols/image_set.h"

/* A thread while it had one name. A new name or a reused tid makes a new one. */
struct thread {
	uint32_t pid, tid;
	uint32_t life;	  /* counts from 0; it stays the same across new names */
	const char *comm; /* Equal names share one pointer. */
};

struct tasks;

/* `images` must outlive the tasks. */
struct tasks *tasks_create(struct image_set *images);

/* Takes EVENT_MMAP, _KSYMBOL, _COMM, _FORK and _EXIT, in time order. */
void tasks_apply(struct tasks *tasks, const struct event *event);

struct task_state {
	uint32_t thread; /* for tasks_thread */
	const struct address_space *space;
};

/* The thread that an event belongs to, as it is now. The space holds until the next event. */
struct task_state tasks_find(struct tasks *tasks, const struct event *event);
const struct address_space *tasks_kernel_space(const struct tasks *tasks);
/* An empty space, for the addresses of guests and hypervisors. */
const struct address_space *tasks_foreign_space(const struct tasks *tasks);

size_t tasks_thread_count(const struct tasks *tasks);
const struct thread *tasks_thread(const struct tasks *tasks, uint32_t thread);

void tasks_destroy(struct tasks *tasks);
DEFINE_AUTO(tasks)
