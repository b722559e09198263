/* Finds and reads a process's jitdump and its perf-PID.map. */
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "private.h"
#include "symbol_text.h"

static const char *find_file(struct image_set *set, const char *device_path)
{
	const char *path = device_path ? image_set_find_path(set, device_path) : NULL;
	struct stat status;

	/* Anyone can leave a file of that name in the host's /tmp. */
	if (path && !set->symfs && geteuid() != 0 && stat(path, &status) == 0 &&
	    status.st_uid != 0 && status.st_uid != geteuid())
		return NULL;
	return path;
}

static void want_file(struct image_set *set, const char *device_path)
{
	if (set->sources.want)
		set->sources.want(set->sources.want_context, device_path, &(struct build_id){ 0 });
}

/* The recording carries the map in parts, which may end inside a line. */
static void parse_recorded_lines(struct path_record *map)
{
	char *text = map->contents.data;
	char *last = map->contents.size ? memrchr(text, '\n', map->contents.size) : NULL;

	if (!last)
		return;
	*last = '\0';
	jit_map_parse(text, &map->symbols);
	buffer_drop_front(&map->contents, last + 1 - text);
}

static bool is_same_file(const char *path, const char *other_path)
{
	struct stat a, b;

	return stat(path, &a) == 0 && stat(other_path, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

static void load_map(struct image_set *set, struct jit *jit)
{
	parse_recorded_lines(jit->map);
	if (jit->tried_map || jit->map->symbols.ranges.count || jit->map->timed.lines.count)
		return;
	jit->tried_map = true;
	if (set->info->producer == PRODUCER_PERF && !set->symfs)
		jit->map_path = find_file(set, jit_map_in_container(set, jit->pid));
	/* The file at the usual path reads better in a message, where it is the same one. */
	if (!jit->map_path || is_same_file(jit->map_path, jit->map->path))
		jit->map_path = find_file(set, jit->map->path);
	if (!jit->map_path && !jit->parent)
		want_file(set, jit->map->path);
	if (jit->map_path) {
		AUTO_BUFFER text = { 0 };

		log_error_as_warning(symbol_text_read(jit->map_path, &text));
		jit_map_parse(text.data, &jit->map->symbols);
	}
}

/* A device's pids repeat with each boot. A JIT maps its dump before it writes any code there. */
static bool is_of_earlier_process(const struct image_set *set, const struct jit *jit)
{
	const struct range_table *code = &jit->dump.code;

	return code->ranges.count && jit_shares_clock(set->info, &jit->dump) &&
	       code->ranges.items[0].time_ns < jit->dump_mapped_ns;
}

static const char *find_dump(struct image_set *set, const struct jit *jit)
{
	AUTO_FREE string_list other_paths = { 0 };
	const char *path = find_file(set, jit_dump_device_path(jit));

	image_other_paths(jit->dump_image, &other_paths);
	vector_for_each (other, &other_paths)
		path = path ?: find_file(set, *other);
	if (!path)
		want_file(set, jit_dump_device_path(jit));
	return path;
}

void jit_load_dump(struct image_set *set, struct jit *jit)
{
	if (jit->tried_dump || !jit->dump_image)
		return;
	jit->tried_dump = true;
	jit->dump_path = find_dump(set, jit);
	if (jit->dump_path) {
		AUTO_MAPPING file = { 0 };

		log_error_as_warning(file_map(jit->dump_path, &file));
		jit_dump_parse(file, &jit->dump);
	}
	jit->has_stale_dump = is_of_earlier_process(set, jit);
	if (jit->has_stale_dump) {
		jit_dump_release(&jit->dump);
		jit->dump = (struct jit_dump){ 0 };
	}
	/* Loads are numbered across processes, since a child has its parent's too. */
	vector_for_each (range, &jit->dump.code.ranges)
		jit->dump.loads.items[range->number] = *jit_load_add(set, *range->symbol);
}

void jit_load(struct image_set *set, struct jit *jit)
{
	jit_load_dump(set, jit);
	load_map(set, jit);
}

bool jit_has_names(const struct jit *jit)
{
	return jit->dump.loads.count || jit->map->symbols.ranges.count ||
	       jit->map->timed.lines.count;
}

bool jit_shares_clock(const struct recording_info *info, const struct jit_dump *dump)
{
	const struct perf_event_attr *attr =
		info->sources.count ? &info->sources.items->attr : NULL;

	return attr && attr->use_clockid && attr->clockid == CLOCK_MONOTONIC &&
	       !dump->has_cycle_times;
}
