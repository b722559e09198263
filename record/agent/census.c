/* Applies records of tasks and mappings in time order, and forgets what has ended. */
#include "census.h"

#include "base/clock.h"
#include "link.h"
#include "proc.h"
#include "ring.h"

enum {
	LEAST_WORTH_PRUNING = 128 << 10,
	ENTRY_SIZE = 128, /* about what a task takes, with its place in a table */
	IDS_SIZE = 2 * sizeof(uint32_t),
};

#define KERNEL_PID EVENT_NO_ID

struct thread {
	uint32_t pid;
	bool is_alive, is_target;
	uint64_t missed_ns; /* when it was found gone, though no record had said so */
	char *name;
};

struct process {
	uint32_t parent_pid;
	bool is_alive, is_target, awaits_exec;
	struct buffer code; /* the records of its mappings, oldest first */
};

struct dated_record {
	uint64_t time_ns;
	const struct record_header *record;
};

typedef VECTOR(struct dated_record) record_list;

static void *find_or_add(struct census *census, struct hash_map *map, uint32_t id, size_t size)
{
	struct hash_entry *entry = hash_map_get(map, id, 0);

	if (!entry->pointer) {
		entry->pointer = xcalloc(1, size);
		census->size += ENTRY_SIZE;
	}
	return entry->pointer;
}

static struct thread *thread_of(struct census *census, uint32_t tid)
{
	return find_or_add(census, &census->threads, tid, sizeof(struct thread));
}

static struct process *process_of(struct census *census, uint32_t pid)
{
	return find_or_add(census, &census->processes, pid, sizeof(struct process));
}

static struct thread *see_alive(struct census *census, uint32_t pid, uint32_t tid)
{
	struct thread *thread = thread_of(census, tid);

	thread->pid = pid;
	thread->is_alive = true;
	thread->missed_ns = 0;
	return thread;
}

static size_t origin_size(const struct census *census)
{
	return (census->has_ids ? 4 : 3) * sizeof(uint64_t);
}

static void list_records(const struct census *census, const struct buffer *records,
			 record_list *list)
{
	records_for_each (record, buffer_bytes(records)) {
		struct cursor body = record_body(record);

		cursor_skip(&body, body.left - origin_size(census) + IDS_SIZE);
		vector_push(list, (struct dated_record){ cursor_u64(&body), record });
	}
}

void census_add(struct census *census, const struct record_header *record)
{
	uint32_t type = record->type;

	if (type == RECORD_MMAP || type == RECORD_MMAP2 || type == RECORD_KSYMBOL ||
	    type == RECORD_COMM || type == RECORD_FORK || type == RECORD_EXIT)
		buffer_append(&census->waiting, record, record->size);
}

void census_set_target(struct census *census, const char *words)
{
	census->has_target = true;
	for (char *end; *words; words = end + strspn(end, " ")) {
		uint32_t id = strtoul(words + 1, &end, 10);

		if (*words == TARGET_WITHOUT_HEIRS) {
			census->target_lacks_heirs = true;
		} else if (*words == TARGET_THREAD) {
			thread_of(census, id)->is_target = true;
		} else {
			process_of(census, id)->is_target = *words == TARGET_PROCESS;
			process_of(census, id)->awaits_exec = *words == TARGET_COMMAND;
		}
	}
}

static void rename_thread(struct thread *thread, const char *name)
{
	char *copy = name ? xstrdup(name) : NULL;

	free(thread->name);
	thread->name = copy;
}

static void add_code(struct census *census, struct process *process, struct bytes records)
{
	census->size -= process->code.capacity;
	buffer_append(&process->code, records.data, records.size);
	census->size += process->code.capacity;
}

static void drop_code(struct census *census, struct process *process)
{
	census->size -= process->code.capacity;
	buffer_release(&process->code);
	process->code = (struct buffer){ 0 };
}

/* Heirs of the target are found by the rules of perfdata/read/target_filter.c. */
static void apply_fork(struct census *census, const struct record_header *record)
{
	struct cursor body = record_body(record);
	uint32_t pid = cursor_u32(&body), parent_pid = cursor_u32(&body);
	struct thread *thread = see_alive(census, pid, cursor_u32(&body));
	bool is_leader = thread == thread_of(census, pid);
	const struct thread *parent_thread = thread_of(census, cursor_u32(&body));
	struct process *process = process_of(census, pid), *parent = process_of(census, parent_pid);

	if (is_leader)
		process->parent_pid = parent_pid;
	if (record->misc & MISC_FORK_EXEC)
		return;
	rename_thread(thread, parent_thread->name);
	thread->is_target =
		!census->target_lacks_heirs && (parent->is_target || parent_thread->is_target);
	if (!is_leader || process == parent)
		return;
	process->is_target = thread->is_target;
	drop_code(census, process);
	add_code(census, process, buffer_bytes(&parent->code));
}

static void apply_name(struct census *census, const struct record_header *record)
{
	struct cursor body = record_body(record);
	uint32_t pid = cursor_u32(&body);
	struct thread *thread = see_alive(census, pid, cursor_u32(&body));
	struct process *process = process_of(census, pid);

	rename_thread(thread, cursor_string(&body));
	if (!(record->misc & MISC_COMM_EXEC))
		return;
	drop_code(census, process);
	thread->is_target |= process->awaits_exec && census->target_lacks_heirs;
	process->is_target |= process->awaits_exec && !census->target_lacks_heirs;
	process->awaits_exec = false;
}

static void apply(struct census *census, const struct record_header *record)
{
	struct cursor body = record_body(record);
	uint32_t pid = record->type == RECORD_KSYMBOL ? KERNEL_PID : cursor_u32(&body);

	if (record->type == RECORD_FORK) {
		apply_fork(census, record);
	} else if (record->type == RECORD_COMM) {
		apply_name(census, record);
	} else if (record->type == RECORD_EXIT) {
		cursor_u32(&body); /* the parent */
		thread_of(census, cursor_u32(&body))->is_alive = false;
	} else {
		if (pid != KERNEL_PID)
			see_alive(census, pid, cursor_u32(&body));
		add_code(census, process_of(census, pid),
			 (struct bytes){ (const uint8_t *)record, record->size });
	}
}

/* What a record of code says, without whose it is and when. */
static struct bytes substance_of(const struct census *census, const struct record_header *record)
{
	struct cursor body = record_body(record);

	cursor_skip(&body, record->type == RECORD_KSYMBOL ? 0 : IDS_SIZE);
	return cursor_bytes(&body, body.left - origin_size(census));
}

/* Call it for the newest record first. Of those that say the same, only that one shows. */
static bool still_shows(const struct census *census, const struct record_header *record,
			struct hash_map *later)
{
	struct bytes substance = substance_of(census, record);
	struct cursor fields = record_body(record);

	if (record->type != RECORD_KSYMBOL)
		return !hash_map_get(later, hash_bytes(substance.data, substance.size),
				     record->misc)
				->number++;
	uint64_t runtime_addr = cursor_u64(&fields);

	cursor_skip(&fields, sizeof(uint32_t) + sizeof(uint16_t)); /* its size and type */
	return !hash_map_get(later, runtime_addr, UINT64_MAX)->number++ &&
	       !(cursor_u16(&fields) & KSYMBOL_REMOVED);
}

static void thin_code(struct census *census, struct process *process)
{
	AUTO_FREE record_list list = { 0 };
	AUTO_HASH_MAP later = { 0 };
	size_t size = 0;

	list_records(census, &process->code, &list);
	for (size_t i = list.count; i--;)
		if (!still_shows(census, list.items[i].record, &later))
			list.items[i].record = NULL;
	vector_for_each (item, &list) {
		if (!item->record)
			continue;
		size_t record_size = item->record->size;

		memmove(process->code.data + size, item->record, record_size);
		size += record_size;
	}
	buffer_truncate(&process->code, size);
}

/* An exit record may have been lost, so the kernel is asked too. Its answer counts from then on. */
static void prune_threads(struct census *census, uint64_t time_ns)
{
	AUTO_HASH_MAP old = census->threads;

	census->threads = (struct hash_map){ 0 };
	vector_for_each (entry, &old.entries) {
		struct thread *thread = entry->pointer;

		if (thread->is_alive && !thread->missed_ns && proc_is_gone(entry->key))
			thread->missed_ns = monotonic_ns();
		if (thread->is_alive && (!thread->missed_ns || thread->missed_ns >= time_ns)) {
			hash_map_get(&census->threads, entry->key, 0)->pointer = thread;
			process_of(census, thread->pid)->is_alive = true;
			continue;
		}
		census->size -= ENTRY_SIZE;
		free(thread->name);
		free(thread);
	}
}

static void prune(struct census *census, uint64_t time_ns)
{
	vector_for_each (entry, &census->processes.entries)
		((struct process *)entry->pointer)->is_alive = entry->key == KERNEL_PID;
	prune_threads(census, time_ns);
	AUTO_HASH_MAP old = census->processes;

	census->processes = (struct hash_map){ 0 };
	vector_for_each (entry, &old.entries) {
		struct process *process = entry->pointer;

		if (process->is_alive || process->awaits_exec) {
			hash_map_get(&census->processes, entry->key, 0)->pointer = process;
			thin_code(census, process);
			continue;
		}
		census->size -= ENTRY_SIZE;
		drop_code(census, process);
		free(process);
	}
	census->pruned_size = census->size;
}

static int compare_dates(const void *left, const void *right)
{
	const struct dated_record *a = left, *b = right;

	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
					: COMPARE(a->record, b->record);
}

void census_advance(struct census *census, uint64_t time_ns)
{
	AUTO_BUFFER waiting = census->waiting;
	AUTO_FREE record_list list = { 0 };

	census->waiting = (struct buffer){ 0 };
	list_records(census, &waiting, &list);
	vector_sort(&list, compare_dates);
	vector_for_each (item, &list) {
		if (item->time_ns >= time_ns) {
			buffer_append(&census->waiting, item->record, item->record->size);
			continue;
		}
		apply(census, item->record);
		/* The target is known before its tasks, which are all described with no time. */
		if (item->time_ns &&
		    census->size > census->pruned_size * 5 / 4 + LEAST_WORTH_PRUNING)
			prune(census, item->time_ns);
	}
}

bool census_has_process(struct census *census, uint32_t pid)
{
	return hash_map_find(&census->processes, pid, 0) != NULL;
}

static void note_target(struct census *census, struct note_writer *notes)
{
	AUTO_BUFFER words = { 0 };

	if (census->target_lacks_heirs)
		buffer_printf(&words, "%c0 ", TARGET_WITHOUT_HEIRS);
	vector_for_each (entry, &census->processes.entries) {
		const struct process *process = entry->pointer;

		if (process->is_target || process->awaits_exec)
			buffer_printf(&words, "%c%" PRIu64 " ",
				      process->is_target ? TARGET_PROCESS : TARGET_COMMAND,
				      entry->key);
	}
	vector_for_each (entry, &census->threads.entries) {
		const struct thread *thread = entry->pointer;

		if (thread->is_target && !process_of(census, thread->pid)->is_target)
			buffer_printf(&words, "%c%" PRIu64 " ", TARGET_THREAD, entry->key);
	}
	note_text_fact(notes, FACT_TARGET, buffer_string(&words));
}

static void put_threads(struct census *census, struct records *records, bool are_leaders)
{
	vector_for_each (entry, &census->threads.entries) {
		const struct thread *thread = entry->pointer;
		struct origin origin = { .pid = thread->pid, .tid = entry->key };

		if ((origin.pid == origin.tid) != are_leaders || !thread->name)
			continue;
		records_add_old_thread(records, &origin,
				       are_leaders ? process_of(census, origin.pid)->parent_pid
						   : origin.pid);
		records_add_name(records, &origin, thread->name);
	}
}

static void put_code(const struct census *census, struct records *records, uint32_t pid,
		     const struct process *process)
{
	struct field_writer out = fields_native(&records->timed);
	struct origin origin = { .pid = pid, .tid = pid == KERNEL_PID ? 0 : pid };

	records_for_each (record, buffer_bytes(&process->code)) {
		size_t start = put_record_start(out, record->type, record->misc);
		struct bytes substance = substance_of(census, record);

		if (record->type != RECORD_KSYMBOL) {
			put_u32(out, origin.pid);
			put_u32(out, origin.tid);
		}
		buffer_append(out.buffer, substance.data, substance.size);
		records_end(records, start, &origin);
	}
	records_send(records);
	link_has_room(UINT64_MAX);
}

void census_put(struct census *census, struct records *records)
{
	prune(census, 0);
	if (census->has_target)
		note_target(census, &records->notes);
	put_threads(census, records, true);
	put_threads(census, records, false);
	records_start_round(records);
	vector_for_each (entry, &census->processes.entries)
		put_code(census, records, entry->key, entry->pointer);
	buffer_append(&records->timed, buffer_string(&census->waiting), census->waiting.size);
	records_send(records);
}

void census_release(struct census *census)
{
	vector_for_each (entry, &census->threads.entries) {
		free(((struct thread *)entry->pointer)->name);
		free(entry->pointer);
	}
	vector_for_each (entry, &census->processes.entries) {
		drop_code(census, entry->pointer);
		free(entry->pointer);
	}
	hash_map_release(&census->threads);
	hash_map_release(&census->processes);
	buffer_release(&census->waiting);
}
