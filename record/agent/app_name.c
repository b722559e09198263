/* Gives Android's apps their whole names. */
#include "app_name.h"

#include "perfdata/comm.h"
#include "proc.h"

/* A longer argv[0] is no package name, and might not fit in a record. */
#define MAX_APP_NAME_LENGTH 255

void app_name_put_comm(struct records *records, const struct origin *origin, const char *comm)
{
	AUTO_BUFFER arguments = { 0 };

	if (origin->pid == origin->tid && strlen(comm) == COMM_MAX_LENGTH)
		proc_read(&arguments, "/proc/%" PRIu32 "/cmdline", origin->pid);
	const char *program = buffer_string(&arguments);
	bool is_app = strlen(program) <= MAX_APP_NAME_LENGTH && comm_is_end_of_app(comm, program);

	records_add_name(records, origin, is_app ? program : comm);
}
