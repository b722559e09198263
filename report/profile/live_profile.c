/* Feeds a backlog of records to a profile, fades it, and makes it anew now and then. */
#include "report/profile/live_profile.h"

#include <math.h>

#define RECENT_NS (30 * NS_PER_SECOND)
#define MAX_RECENT_SIZE (64 << 20)
/* Each renewal reads the symbols again. */
#define RENEWAL_NS (120 * NS_PER_SECOND)

static struct error *feed(struct live_profile *live, const struct buffer *records)
{
	recording_feed(live->profile->recording, buffer_bytes(records));
	return profile_builder_read(live->builder);
}

static struct error *renew(struct live_profile *live)
{
	AUTO_BUFFER head = { 0 };
	struct profile *fresh = NULL;

	TRY(profile_create(recording_open_stream(live->name), live->options, &fresh));
	profile_builder_destroy(live->builder);
	profile_destroy(live->profile);
	live->profile = fresh;
	live->builder = profile_builder_create(fresh, live->options);
	live->next_part = backlog_first(live->backlog);
	live->faded_table = 0;
	live->renewed_ns = live->now_ns;
	live->is_outdated = live->has_read_all = false;
	backlog_put_head(live->backlog, &head);
	return head.size ? feed(live, &head) : NULL;
}

struct error *live_profile_start(struct live_profile *live)
{
	live->backlog = backlog_create(
		(struct backlog_limits){ MAX(RECENT_NS, 2 * live->table_ns), MAX_RECENT_SIZE });
	return renew(live);
}

void live_profile_add(struct live_profile *live, struct bytes records, uint64_t elapsed_ns)
{
	live->now_ns = MAX(live->now_ns, elapsed_ns);
	backlog_add(live->backlog, records, live->now_ns, live->table);
}

static void fade_to(struct live_profile *live, uint64_t table)
{
	if (table > live->faded_table)
		profile_builder_fade(live->builder,
				     pow(live->fade_factor, (double)(table - live->faded_table)));
	live->faded_table = table;
}

struct error *live_profile_read(struct live_profile *live)
{
	bool starts_table = live->table > live->faded_table;

	if (live->has_read_all && !live->is_outdated)
		return NULL;
	if (live->next_part < backlog_first(live->backlog) ||
	    (live->is_outdated && (starts_table || live->stream_has_ended)) ||
	    (starts_table && live->now_ns - live->renewed_ns >= RENEWAL_NS))
		TRY(renew(live));
	while (live->next_part < backlog_end(live->backlog)) {
		const struct backlog_part *part = backlog_part(live->backlog, live->next_part++);

		fade_to(live, part->tag);
		TRY(feed(live, &part->records));
	}
	if (!live->stream_has_ended) {
		fade_to(live, live->table);
		return NULL;
	}
	live->has_read_all = true;
	recording_feed_end(live->profile->recording);
	TRY(profile_builder_read(live->builder));
	profile_builder_finish(live->builder);
	return NULL;
}

struct error *live_profile_update(struct live_profile *live)
{
	TRY(live_profile_read(live));
	profile_builder_settle(live->builder);
	return NULL;
}

void live_profile_put_recent(const struct live_profile *live, struct buffer *recording)
{
	backlog_put_head(live->backlog, recording);
	for (uint64_t i = backlog_first(live->backlog); i < backlog_end(live->backlog); i++) {
		struct bytes records = buffer_bytes(&backlog_part(live->backlog, i)->records);

		buffer_append(recording, records.data, records.size);
	}
}

void live_profile_release(struct live_profile *live)
{
	profile_builder_destroy(live->builder);
	profile_destroy(live->profile);
	if (live->backlog)
		backlog_destroy(live->backlog);
}
