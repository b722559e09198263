/* Tells a process that gained privilege from one that ended. */
#include "privileged.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "link.h"
#include "permissions.h"
#include "proc.h"

/* A process also outlives its exit record when another of its threads calls exec. */
static bool runs_privileged_file(uint32_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%" PRIu32 "/exe", pid);
	struct stat file;

	if (stat(path, &file) != 0)
		return errno == EACCES;
	return (file.st_mode & (S_ISUID | S_ISGID)) ||
	       getxattr(path, "security.capability", NULL, 0) > 0;
}

void privileged_check_exit(struct privileged *privileged, struct cursor exit)
{
	uint32_t pid = cursor_u32(&exit);
	struct task_stat task;

	cursor_u32(&exit); /* the parent */
	if (cursor_u32(&exit) != pid)
		return;
	/* In this order, a process that was ending all along cannot pass. */
	if (runs_privileged_file(pid) && proc_read_task(pid, pid, &task) && !task.is_exiting &&
	    !id_list_contains(&privileged->untold, pid))
		vector_push(&privileged->untold, pid);
}

static void warn(const char *name)
{
	AUTO_FREE char *as_root = geteuid() ? permissions_root_remedy() : xstrdup("");

	link_warning(
		"%s is setuid, setgid, unreadable or has file capabilities, so the kernel stopped "
		"sampling it and its children.\n"
		"Record the whole system with -a, or a plain copy of the program.%s%s",
		name, *as_root ? "\n" : "", as_root);
}

void privileged_tell(struct privileged *privileged, struct note_writer *notes)
{
	if (!privileged->untold.count)
		return;
	vector_for_each (pid, &privileged->untold) {
		struct task_stat task;
		const char *name =
			proc_read_task(*pid, *pid, &task) ? task.name : "a short-lived program";
		uint32_t earlier;

		if (!string_table_find(&privileged->told_names, name, &earlier))
			warn(name);
		string_table_intern(&privileged->told_names, name);
	}
	privileged->count += privileged->untold.count;
	privileged->untold.count = 0;
	note_number_fact(notes, FACT_LOST_PROCESSES, privileged->count);
}

void privileged_release(struct privileged *privileged)
{
	vector_release(&privileged->untold);
	string_table_release(&privileged->told_names);
}
