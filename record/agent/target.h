/* Whom to record. */
#pragma once

#include "abilities.h"
#include "perfdata/wire/notes_writer.h"
#include "perfdata/wire/request.h"

#define ALL_TASKS UINT32_MAX
/* A thread that starts while events are opened may have inherited all, some or none of them. */
#define ATTACH_ATTEMPTS 3

struct target {
	bool is_system;
	bool is_command;   /* Its events start when it calls exec. */
	id_list processes; /* with all their threads */
	id_list threads;   /* on their own */
};

/* For a command, the caller adds its process once there is one. */
MUST_CHECK struct error *target_choose(const struct request *request, const struct abilities *can,
				       struct target *target);
/* Whom to sample: the chosen one, or the system if `--trace` must see what happens around it. */
const struct target *target_widen(const struct target *chosen, const struct request *request,
				  const struct abilities *can);
/* Tells the recording whom reports are to show, once it has been widened. */
void target_note(const struct target *chosen, const struct request *request,
		 struct note_writer *notes);
/* Appends the threads that it has now. */
void target_list_threads(const struct target *target, id_list *tids);
/* Replaces `tids` with those to open events for: its threads, or ALL_TASKS. */
void target_list_tasks(const struct target *target, id_list *tids);
bool target_has_new_tasks(const struct target *target, const id_list *known);
/* Each thread may need a descriptor for each event and CPU. Commands started later inherit this. */
void target_allow_many_descriptors(void);
/* Explains `errnum` from opening an event for one of those tasks. */
NEVER_NULL struct error *target_explain_failure(int errnum, uint32_t tid);
bool target_has_ended(const struct target *target);
void target_release(struct target *target);
