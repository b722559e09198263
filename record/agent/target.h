/* Whom to record. */
#pragma once

#include "abilities.h"
#include "perfdata/wire/notes_writer.h"
#include "perfdata/wire/request.h"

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
bool target_has_ended(const struct target *target);
void target_release(struct target *target);
