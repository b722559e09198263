/*
 * A map's lines have no times, and a JIT may use an address again. So the agent looks at each map
 * in every round, and tells between which two looks each line was written.
 */
#include "jit_maps.h"

#include <unistd.h>

#include "base/clock.h"
#include "jit_map_file.h"
#include "link.h"
#include "perfdata/wire/mapped_paths.h"
#include "proc.h"

#define MAX_MAP_SIZE (256 << 20)
#define MAX_HELD_DIRECTORIES 64
/* Most processes have no map, so theirs is not searched for in every round. */
#define SEARCH_INTERVAL_NS (90 * NS_PER_MS)
#define FILE_TIME_GRAIN_NS (10 * NS_PER_MS)
#define BEFORE_RECORDING_NS 1
#define TAIL_SIZE 256
#define LEAST_WORTH_PRUNING 512

struct jit_process {
	struct jit_map_file file;
	uint64_t located_ns;
	bool was_ever_sampled, was_sampled; /* the second, since its map was last searched for */
	bool has_map, has_ended, may_have_moved;
	bool was_gone; /* at the last pruning */

	/* What has been carried. The hashes tell whether the file still starts with it. */
	uint64_t inode, carried_size, carried_hash, tail_hash;
	/* What has been seen, of which the rest is on its way. */
	uint64_t seen_size, seen_change_ns;
	struct writing_times written;
	uint64_t complete_ns; /* when the map last had a line for all code */
	bool writes_snapshots;
};

static void locate(struct jit_maps *maps, struct jit_process *process)
{
	maps->held_directories -= process->file.directory >= 0;
	jit_map_file_locate(&process->file, maps->held_directories < MAX_HELD_DIRECTORIES);
	maps->held_directories += process->file.directory >= 0;
	process->located_ns = monotonic_ns();
	process->has_ended = process->may_have_moved = false;
}

static struct jit_process *process_of(struct jit_maps *maps, uint32_t pid)
{
	size_t index = hash_map_number(&maps->process_by_pid, pid, 0);

	if (index == maps->processes.count)
		vector_push(&maps->processes,
			    (struct jit_process){ .file = { .pid = pid, .directory = -1 },
						  .has_ended = true });
	return &maps->processes.items[index];
}

void jit_maps_expect(struct jit_maps *maps, uint32_t pid, bool was_running)
{
	struct jit_process *process = process_of(maps, pid);
	struct stat status;

	/* It may have entered its container since, or be a new process with that pid. */
	process->may_have_moved = true;
	if (process->located_ns && monotonic_ns() - process->located_ns < SEARCH_INTERVAL_NS)
		return;
	locate(maps, process);
	AUTO_CLOSE int fd =
		was_running && !process->inode ? jit_map_file_open(&process->file, &status) : -1;

	if (fd >= 0) {
		process->inode = status.st_ino;
		process->seen_size = status.st_size;
		process->seen_change_ns = timespec_ns(status.st_mtim);
		process->written.by_ns = BEFORE_RECORDING_NS;
	}
}

void jit_maps_hit(struct jit_maps *maps, uint32_t pid)
{
	struct jit_process *process = process_of(maps, pid);

	if (process->has_ended)
		locate(maps, process);
	process->has_map |=
		!process->was_ever_sampled; /* The next round looks, whenever it comes. */
	process->was_ever_sampled = process->was_sampled = true;
}

static uint64_t hash_on(uint64_t hash, const uint8_t *text, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = hash * 31 + text[i];
	return hash;
}

static uint64_t hash_of_part(int fd, uint64_t start, uint64_t end)
{
	uint8_t text[4096];
	uint64_t hash = 0;

	for (ssize_t size; start < end; start += size) {
		if ((size = pread(fd, text, MIN(sizeof(text), end - start), (off_t)start)) <= 0)
			return 0;
		hash = hash_on(hash, text, size);
	}
	return hash;
}

static uint64_t hash_of_tail(int fd, uint64_t end)
{
	return hash_of_part(fd, end - MIN(end, TAIL_SIZE), end);
}

/* Some runtimes write the whole map anew. While it grows, reading all of it again costs too much.
 */
static bool was_rewritten(const struct jit_process *process, int fd, const struct stat *status,
			  bool is_final)
{
	if (status->st_ino != process->inode || (uint64_t)status->st_size < process->seen_size)
		return true;
	if (is_final || ((uint64_t)status->st_size == process->seen_size &&
			 timespec_ns(status->st_mtim) != process->seen_change_ns))
		return hash_of_part(fd, 0, process->carried_size) != process->carried_hash;
	return hash_of_tail(fd, process->carried_size) != process->tail_hash;
}

/* The file's own time is closer than this look's, unless it counts whole seconds or has jumped. */
static uint64_t written_by_ns(const struct stat *status, uint64_t after_ns)
{
	uint64_t age_ns = clock_ns(CLOCK_REALTIME) - timespec_ns(status->st_mtim),
		 now_ns = monotonic_ns();

	if (!status->st_mtim.tv_nsec || age_ns > now_ns - after_ns)
		return now_ns;
	return MIN(now_ns, now_ns - age_ns + FILE_TIME_GRAIN_NS);
}

static bool ends_with_line(int fd, uint64_t size)
{
	char last = '\n';

	return !size || (pread(fd, &last, 1, (off_t)size - 1) == 1 && last == '\n');
}

static void start_again(struct jit_process *process, const struct stat *status)
{
	/* Such a map lists code that was made at any time since the last one. */
	if (process->inode) {
		process->writes_snapshots = true;
		process->complete_ns = process->written.by_ns;
	}
	process->inode = status->st_ino;
	process->seen_size = process->carried_size = process->carried_hash = process->tail_hash = 0;
}

static void see_new_lines(struct jit_process *process, int fd, const struct stat *status,
			  uint64_t look_ns)
{
	uint64_t size = status->st_size;

	if (size > process->seen_size) {
		process->written.after_ns = process->complete_ns;
		process->written.by_ns = written_by_ns(status, process->complete_ns);
		process->seen_size = size;
	}
	process->seen_change_ns = timespec_ns(status->st_mtim);
	/* A map that ends inside a line is buffered, and lags behind the code. */
	if (!process->writes_snapshots && size && ends_with_line(fd, size))
		process->complete_ns = look_ns;
}

/* Carries one note's worth. Returns whether more of what was seen can follow at once. */
static bool carry_part(const struct jit_maps *maps, struct jit_process *process, int fd,
		       struct records *records)
{
	AUTO_FREE char *path = xasprintf(JIT_MAP_FORMAT, process->file.pid);
	uint8_t text[NOTE_MAX_DATA_SIZE];
	ssize_t got = pread(fd, text, MIN(sizeof(text), process->seen_size - process->carried_size),
			    (off_t)process->carried_size);
	const uint8_t *last = got > 0 ? memrchr(text, '\n', got) : NULL;
	bool is_full = got == sizeof(text);

	/* The rest of the last line is still to come. */
	if ((!last && !is_full) || process->carried_size >= MAX_MAP_SIZE)
		return false;
	struct contents_event part = {
		.path = path, .contents = { text, last ? (size_t)(last + 1 - text) : sizeof(text) }
	};

	if (maps->times_are_monotonic)
		part.written = process->written;
	note_contents(&records->notes, &part);
	process->carried_size += part.contents.size;
	process->carried_hash = hash_on(process->carried_hash, text, part.contents.size);
	process->tail_hash = hash_of_tail(fd, process->carried_size);
	return is_full;
}

/* Returns whether all that was seen has been carried. Only the last look waits for the link. */
static bool carry(const struct jit_maps *maps, struct jit_process *process, int fd,
		  struct records *records, bool is_last)
{
	while (process->carried_size < process->seen_size) {
		if (!link_has_room(is_last ? UINT64_MAX : 0))
			return false;
		if (!carry_part(maps, process, fd, records))
			return true;
		if (!is_last)
			return false;
		records_flush(records);
	}
	return true;
}

/* Returns whether nothing is left to carry. */
static bool look(const struct jit_maps *maps, struct jit_process *process, struct records *records,
		 bool is_final, bool is_last)
{
	uint64_t look_ns = monotonic_ns();
	struct stat status;
	AUTO_CLOSE int fd = jit_map_file_open(&process->file, &status);

	process->has_map = fd >= 0;
	if (fd < 0)
		return true;
	if (was_rewritten(process, fd, &status, is_final))
		start_again(process, &status);
	if (!carry(maps, process, fd, records, is_last))
		return false;
	see_new_lines(process, fd, &status, look_ns);
	return carry(maps, process, fd, records, is_last);
}

static void follow(struct jit_maps *maps, struct jit_process *process, struct records *records,
		   bool is_search, bool is_last)
{
	bool is_wanted = process->has_map || (is_search && process->was_sampled) ||
			 (is_last && process->was_ever_sampled);
	/* A directory that stays open would keep its container's mounts busy. */
	bool has_ended = is_search && (process->has_map || process->file.directory >= 0) &&
			 proc_is_gone(process->file.pid);

	process->was_sampled &= !is_search;
	if (is_search && process->may_have_moved)
		locate(maps, process);
	if ((is_wanted || (has_ended && process->was_ever_sampled)) &&
	    !look(maps, process, records, has_ended || is_last, is_last))
		return;
	if (has_ended) {
		maps->held_directories -= process->file.directory >= 0;
		jit_map_file_release(&process->file);
		process->has_map = false;
		process->has_ended = true;
	}
}

/* A process's last samples may still wait in a ring, so it goes only at the second pruning. */
static void prune(struct jit_maps *maps, struct records *records)
{
	size_t kept = 0;

	hash_map_release(&maps->process_by_pid);
	maps->process_by_pid = (struct hash_map){ 0 };
	vector_for_each (process, &maps->processes) {
		bool is_gone = proc_is_gone(process->file.pid);

		if (is_gone && process->was_gone &&
		    (process->has_ended || !process->was_ever_sampled ||
		     look(maps, process, records, true, false))) {
			maps->held_directories -= process->file.directory >= 0;
			jit_map_file_release(&process->file);
			continue;
		}
		process->was_gone = is_gone;
		hash_map_number(&maps->process_by_pid, process->file.pid, 0);
		maps->processes.items[kept++] = *process;
	}
	maps->count_after_pruning = maps->processes.count = kept;
}

void jit_maps_work(struct jit_maps *maps, struct records *records, bool is_last)
{
	uint64_t now_ns = monotonic_ns();
	bool is_search = now_ns - maps->searched_ns >= SEARCH_INTERVAL_NS;

	vector_for_each (process, &maps->processes)
		follow(maps, process, records, is_search, is_last);
	if (is_search)
		maps->searched_ns = now_ns;
	if (maps->processes.count > maps->count_after_pruning * 5 / 4 + LEAST_WORTH_PRUNING)
		prune(maps, records);
}

void jit_maps_release(struct jit_maps *maps)
{
	vector_for_each (process, &maps->processes)
		jit_map_file_release(&process->file);
	hash_map_release(&maps->process_by_pid);
	vector_release(&maps->processes);
}
