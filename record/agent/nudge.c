/* A child process joins the ring with an event of its own, and changes its name. */
#include "nudge.h"

#include <sys/prctl.h>

#include "on_cpus.h"

#define NUDGE_NAME "perfrig-nudge"

struct nudge {
	struct attributes attributes;
	int ring_fd;
};

static enum job_result change_name(uint32_t cpu, const void *context)
{
	const struct nudge *nudge = context;
	AUTO_CLOSE int fd = event_open(&nudge->attributes, 0, (int)cpu);

	if (fd < 0 || ioctl(fd, EVENT_SET_OUTPUT, nudge->ring_fd) != 0)
		return JOB_FAILED;
	return prctl(PR_SET_NAME, NUDGE_NAME) == 0 ? JOB_DONE : JOB_FAILED;
}

bool nudge_ring(const struct event_plan *plan, const struct ring *ring, uint32_t cpu)
{
	enum job_result result;

	if (!ring->control)
		return false;
	struct nudge nudge = { plan->blank, ring->fds.items[0] };

	nudge.attributes.disabled = nudge.attributes.inherit = false;
	nudge.attributes.comm = true;
	on_cpus_run(&(id_list){ .items = &cpu, .count = 1 }, change_name, &nudge, &result);
	return result == JOB_DONE;
}

bool record_is_nudge(const struct record_header *record)
{
	struct cursor body = record_body(record);

	cursor_u64(&body); /* the pid and tid */
	return record->type == RECORD_COMM && strcmp(cursor_string(&body), NUDGE_NAME) == 0;
}
