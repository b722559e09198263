/* Names for generated code, from a process's jitdump or perf-PID.map. */
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "private.h"
#include "symbol_text.h"

static const char *find_file(struct image_set *set, const char *device_path)
{
	const char *path = image_set_find_path(set, device_path);
	struct stat status;

	/* Anyone can leave a file of that name in the host's /tmp. */
	if (path && !set->symfs && geteuid() != 0 && stat(path, &status) == 0 &&
	    status.st_uid != 0 && status.st_uid != geteuid())
		return NULL;
	if (!path && set->sources.want)
		set->sources.want(set->sources.want_context, device_path, &(struct build_id){ 0 });
	return path;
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

static void load_map(struct image_set *set, struct jit *jit)
{
	parse_recorded_lines(jit->map);
	if (jit->tried_map || jit->map->symbols.ranges.count)
		return;
	jit->tried_map = true;
	jit->map_path = find_file(set, jit->map->path);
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

static void load_dump(struct image_set *set, struct jit *jit)
{
	if (jit->tried_dump || !jit->dump_record)
		return;
	jit->tried_dump = true;
	jit->dump_path = find_file(set, jit->dump_record->path);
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
}

void jit_load(struct image_set *set, struct jit *jit)
{
	load_dump(set, jit);
	load_map(set, jit);
}

bool jit_shares_clock(const struct recording_info *info, const struct jit_dump *dump)
{
	const struct perf_event_attr *attr =
		info->sources.count ? &info->sources.items->attr : NULL;

	return attr && attr->use_clockid && attr->clockid == CLOCK_MONOTONIC &&
	       !dump->has_cycle_times;
}

bool image_changes_over_time(const struct image *image)
{
	return image->jit && image->jit->dump_record;
}

uint64_t image_jit_offset(struct image *image, uint64_t runtime_addr, uint64_t time_ns)
{
	struct jit *jit = image->jit;

	if (!image_changes_over_time(image))
		return runtime_addr;
	load_dump(image->set, jit);
	bool has_time = time_ns && jit_shares_clock(image->set->info, &jit->dump);

	return jit_dump_offset(&jit->dump, runtime_addr,
			       has_time ? RANGE_LATEST : RANGE_UNAMBIGUOUS, time_ns);
}

const struct symbol *jit_find_symbol(struct image *image, uint64_t image_vaddr)
{
	struct jit *jit = image->jit;
	const struct symbol *symbol = jit_dump_symbol(&jit->dump, image_vaddr);

	if (symbol)
		return symbol;
	load_map(image->set, jit);
	const struct range *range =
		range_table_find(&jit->map->symbols, image_vaddr, RANGE_LATEST, 0);

	return range ? range->symbol : NULL;
}
