/* A profile's lifetime. builder.c fills it. */
#include "report/profile/profile.h"

#include "report/profile/builder.h"
#include "report/profile/schedule.h"

struct error *profile_create(struct recording *recording, const struct profile_options *options,
			     struct profile **created)
{
	AUTO(profile) *profile = xcalloc(1, sizeof(*profile));

	profile->recording = recording;
	profile->info = recording_info(recording);
	profile->cpu_state = options->cpu_state;
	profile->keeps_stacks = options->keep_stacks;
	TRY(image_set_create(&options->sources, profile->info, &profile->images));
	profile->tasks = tasks_create(profile->images);
	stack_table_init(&profile->table, image_set_unknown(profile->images));
	*created = TAKE(profile);
	return NULL;
}

struct error *profile_load(const char *path, const struct profile_options *options,
			   struct profile **loaded)
{
	AUTO(profile) *profile = NULL;
	struct recording *recording = NULL;

	TRY(recording_open(path, &recording));
	if (!options->all_tasks)
		recording_keep_to_target(recording);
	TRY(profile_create(recording, options, &profile));
	AUTO(profile_builder) *builder = profile_builder_create(profile, options);

	TRY(profile_builder_read_all(builder));
	*loaded = TAKE(profile);
	return NULL;
}

uint32_t profile_wall_source(const struct profile *profile)
{
	const struct recording_info *info = profile->info;

	if (profile->cpu_state != CPU_STATE_BOTH)
		return EVENT_NO_ID;
	vector_for_each (source, &info->sources)
		if (source_counts_cpu_time(source))
			return source - info->sources.items;
	return info->has_off_cpu_source || info->has_sleep_samples ? info->main_source
								   : EVENT_NO_ID;
}

bool profile_has_stacks(const struct profile *profile)
{
	vector_for_each (source, &profile->info->sources)
		if (source->attr.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER))
			return profile->keeps_stacks;
	return false;
}

void profile_destroy(struct profile *profile)
{
	if (!profile)
		return;
	tasks_destroy(profile->tasks);
	if (profile->images)
		image_set_destroy(profile->images);
	recording_destroy(profile->recording);
	stack_table_release(&profile->table);
	vector_release(&profile->samples);
	vector_release(&profile->moments);
	vector_release(&profile->deadlocked);
	vector_release(&profile->payloads);
	arena_release(&profile->payload_storage);
	timeline_release(&profile->timeline);
	schedule_destroy(profile->schedule);
	free(profile);
}
