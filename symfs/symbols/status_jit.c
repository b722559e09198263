/* Says whether a map or dump of generated code can be trusted, or why there is none. */
#include "base/text.h"
#include "status.h"

/* A container's program gets the same pid in every run, and so writes over its last dump. */
static bool dump_is_of_later_process(const struct image_set *set, const struct jit *jit)
{
	vector_for_each (range, &jit->dump.code.ranges)
		if (range->time_ns <= set->jits.sampled_ns)
			return false;
	return jit->dump.loads.count && set->jits.sampled_ns;
}

void explain_jit(struct image *image)
{
	struct image_set *set = image->set;
	struct jit *jit = image->jit;

	jit_load(set, jit);
	for (int i = 0; i < MAX_JIT_ANCESTORS && jit->parent && !jit_has_names(jit); i++)
		jit_load(set, jit = jit->parent);
	image->status.has_symbols = jit_has_names(jit);
	image->status.debug_path = jit->dump.loads.count ? jit->dump_path : jit->map_path;
	if (jit->dump.loads.count && !jit_shares_clock(set->info, &jit->dump))
		explain(image, IMAGE_PROVEN,
			image_set_say(
				set,
				"%s is on another clock than the samples, so addresses that were reused have no name",
				jit->dump_path),
			"Record with `perfrig record`, or with `perf record -k mono`.");
	else if (dump_is_of_later_process(set, jit))
		explain(image, IMAGE_MISMATCHED,
			image_set_say(set, "%s is from a later process with that pid",
				      jit->dump_path),
			"Record again, and keep the dump with `perfrig symfs create -i` before the next run.");
	if (jit->dump.loads.count || (image->status.has_symbols && !jit->map_path))
		return;
	if (image->status.has_symbols)
		explain(image, IMAGE_UNPROVEN,
			image_set_say(
				set,
				"%s has no id, so it may be from another process with that pid",
				jit->map_path),
			set->info->producer == PRODUCER_PERFRIG
				? "Delete it, unless this process wrote it: it had no map of its own while it was recorded."
				: "Record with `perfrig record`, which carries the map.");
	else if (jit->has_stale_dump)
		explain(image, IMAGE_MISMATCHED,
			image_set_say(set, "%s is from an earlier process with that pid",
				      jit->dump_path),
			"Copy the file from the device again.");
	else if (jit->map_path)
		explain(image, IMAGE_MISSING,
			image_set_say(set, "%s has no line of the form `START SIZE NAME`",
				      jit->map_path),
			"Copy the file from the device again.");
	else if (jit->dump_image && !jit->dump_path &&
		 text_starts_with(jit_dump_device_path(jit), "/proc/"))
		explain(image, IMAGE_MISSING,
			image_set_say(set, "%s is in a container, and was not found",
				      jit->dump_image->record->path),
			"Run `perfrig symfs create -i` while the container runs, and give that --symfs. Or have "
			"the runtime write it to a directory that is mounted from outside.");
	else if (jit->dump_image)
		explain(image, IMAGE_MISSING,
			image_set_say(set, "%s %s", jit->dump_path ?: jit_dump_device_path(jit),
				      jit->dump_path ? "names no code" : "was not found"),
			"Copy the file from the device to the same path in the symfs.");
	else
		explain(image, IMAGE_MISSING,
			image_set_say(set,
				      "this code was generated at run time, and %s was not found",
				      jit->map->path),
			"Have the runtime write that file (node --perf-basic-prof, python -X perf), "
			"and record with `perfrig record` or copy it into the symfs.");
}
