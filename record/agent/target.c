/* Finds the processes and threads that were asked for, and notices their end. */
#include "target.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.h"
#include "link.h"
#include "permissions.h"
#include "proc.h"

static bool is_running(uint32_t pid, uint32_t tid, bool with_other_threads)
{
	struct task_stat task;

	return proc_read_task(pid, tid, &task) &&
	       (task.state != 'Z' || (with_other_threads && task.thread_count > 1));
}

static bool is_called(uint32_t pid, const char *name)
{
	AUTO_BUFFER arguments = { 0 };
	struct task_stat task;

	if (proc_read_task(pid, pid, &task) && strcmp(task.name, name) == 0)
		return true;
	proc_read(&arguments, "/proc/%" PRIu32 "/cmdline", pid);
	const char *program = buffer_string(&arguments);

	return strcmp(program, name) == 0 || strcmp(path_basename(program), name) == 0;
}

static struct error *find_by_name(const char *name, struct target *target)
{
	AUTO_FREE id_list pids = { 0 };

	proc_list_ids(&pids, "/proc");
	vector_for_each (pid, &pids)
		if (*pid != (uint32_t)getpid() && is_called(*pid, name) &&
		    is_running(*pid, *pid, true))
			vector_push(&target->processes, *pid);
	if (target->processes.count)
		return NULL;
	return error_advise(
		error_new("no process is called '%s'", name),
		"Start it first, or let perfrig start it: PERF_COMMAND for make, -- COMMAND for perfrig.");
}

static struct error *find_by_id(const struct request *request, struct target *target)
{
	vector_for_each (given, &request->pids) {
		uint32_t pid = proc_process_of(*given);

		if (!pid)
			return error_new("there is no process %" PRIu32, *given);
		if (!id_list_contains(&target->processes, pid))
			vector_push(&target->processes, pid);
	}
	vector_for_each (tid, &request->tids) {
		uint32_t pid = proc_process_of(*tid);

		if (!pid)
			return error_new("there is no thread %" PRIu32, *tid);
		if (!id_list_contains(&target->processes, pid))
			vector_push(&target->threads, *tid);
	}
	return NULL;
}

struct error *target_choose(const struct request *request, const struct abilities *can,
			    struct target *target)
{
	bool has_ids = request->pids.count || request->tids.count;
	bool wants_system =
		!has_ids && !request->process_name && (request->whole_system || !request->command);

	if (can->errnum && wants_system)
		return permissions_explain(can->errnum, "the whole system", 0);
	if (can->errnum)
		return permissions_explain(can->errnum, "any program", 1);
	if (!can->sample_id_all)
		return error_advise(
			error_new(
				"this kernel's perf events are too old: they do not time their records"),
			"perfrig needs Linux 2.6.38 or newer. `perfrig cpu` works on any kernel.");
	if (has_ids)
		return find_by_id(request, target);
	if (request->process_name)
		return find_by_name(request->process_name, target);
	target->is_system = wants_system && can->whole_system;
	target->is_command = !target->is_system;
	if (target->is_command && !request->command)
		return permissions_explain(EACCES, "the whole system", 0);
	if (target->is_command && wants_system)
		permissions_note(
			"the kernel does not let this user profile the whole system, so only "
			"the command is recorded",
			0);
	return NULL;
}

const struct target *target_widen(const struct target *chosen, const struct request *request,
				  const struct abilities *can)
{
	static const struct target system = { .is_system = true };

	if (chosen->is_system || !(request->trace_sets & ~(1U << TRACE_SYSCALLS)))
		return chosen;
	if (can->whole_system)
		return &system;
	permissions_note("--trace sees only the target, and not who wakes or interrupts it", 0);
	return chosen;
}

void target_note(const struct target *chosen, const struct request *request,
		 struct note_writer *notes)
{
	AUTO_FREE id_list threads = { 0 };
	AUTO_BUFFER words = { 0 };

	if (request->no_inherit)
		buffer_printf(&words, "%c0 ", TARGET_WITHOUT_HEIRS);
	if (request->no_inherit && !chosen->is_command)
		target_list_threads(chosen, &threads);
	vector_for_each (tid, threads.count ? &threads : &chosen->threads)
		buffer_printf(&words, "%c%" PRIu32 " ", TARGET_THREAD, *tid);
	for (size_t i = 0; !threads.count && i < chosen->processes.count; i++)
		buffer_printf(&words, "%c%" PRIu32 " ",
			      chosen->is_command ? TARGET_COMMAND : TARGET_PROCESS,
			      chosen->processes.items[i]);
	note_text_fact(notes, FACT_TARGET, buffer_string(&words));
}

void target_list_threads(const struct target *target, id_list *tids)
{
	vector_for_each (pid, &target->processes)
		proc_list_ids(tids, "/proc/%" PRIu32 "/task", *pid);
	vector_for_each (tid, &target->threads)
		vector_push(tids, *tid);
}

void target_list_tasks(const struct target *target, id_list *tids)
{
	tids->count = 0;
	if (target->is_system)
		vector_push(tids, ALL_TASKS);
	else
		target_list_threads(target, tids);
}

bool target_has_new_tasks(const struct target *target, const id_list *known)
{
	AUTO_FREE id_list tids = { 0 };

	target_list_tasks(target, &tids);
	vector_for_each (tid, &tids)
		if (!id_list_contains(known, *tid))
			return true;
	return false;
}

void target_allow_many_descriptors(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

struct error *target_explain_failure(int errnum, uint32_t tid)
{
	if (tid == ALL_TASKS)
		return permissions_explain(errnum, "the whole system", 0);
	/* With no descriptor left, /proc cannot say whose thread it is. */
	if (errnum == EMFILE)
		return permissions_explain(errnum, "so many threads", 2);
	AUTO_FREE char *what = xasprintf("process %" PRIu32, proc_process_of(tid) ?: tid);

	return permissions_explain(errnum, what, 2);
}

bool target_has_ended(const struct target *target)
{
	vector_for_each (pid, &target->processes)
		if (is_running(*pid, *pid, true))
			return false;
	vector_for_each (tid, &target->threads)
		if (is_running(*tid, *tid, false))
			return false;
	return !target->is_system;
}

void target_release(struct target *target)
{
	vector_release(&target->processes);
	vector_release(&target->threads);
}
