/* Splits what -e was given into single events: at commas, groups' braces, and wildcards. */
#pragma once

#include "perfdata/wire/request.h"

#define MAX_EVENTS 512

struct listed_event {
	const char *name; /* with its group's modifiers */
	bool is_member;	  /* It is in a group with the one before it. */
};

/* All zeros is an empty list. */
struct event_list {
	VECTOR(struct listed_event) events;
	struct arena storage;
};

MUST_CHECK struct error *event_list_add(struct event_list *list, const char *text);
void event_list_release(struct event_list *list);
#define AUTO_EVENT_LIST CLEANUP(event_list_release) struct event_list
