#include "lane.h"

#include <unistd.h>

/* A file's first records may pack better than the ratio allows. */
#define UNPACKED_ALLOWANCE (16 << 20)

static size_t unpack(void *context, void *into, size_t size)
{
	struct lane *lane = context;
	ZSTD_outBuffer output = { into, size, 0 };

	lane->is_bomb = lane->inner.window.offset >
			UNPACKED_ALLOWANCE + lane->packed_bytes * MAX_COMPRESSION_RATIO;
	if (lane->is_bomb || lane->is_stream_broken)
		return 0;
	do
		lane->is_stream_broken =
			ZSTD_isError(ZSTD_decompressStream(lane->zstd, &output, &lane->packed));
	while (!lane->is_stream_broken && !output.pos && lane->packed.pos < lane->packed.size);
	return lane->is_stream_broken ? 0 : output.pos;
}

struct lane *lane_create(struct framer outer, struct recording_health *health)
{
	struct lane *lane = xcalloc(1, sizeof(*lane));

	lane->outer = outer;
	lane->health = health;
	lane->inner.sources = outer.sources;
	lane->inner.big_endian = outer.big_endian;
	lane->inner.window =
		(struct window){ .pool = outer.window.pool, .supply = unpack, .context = lane };
	return lane;
}

/* Later bytes are copied from earlier ones, so past a fault they would be plausible but wrong. */
static void abandon_stream(struct lane *lane)
{
	struct window *window = &lane->inner.window;

	lane->health->damaged_bytes += window->left + (lane->packed.size - lane->packed.pos);
	if (window->left)
		window_advance(window, window->left);
	lane->inner.payload_left = 0;
	lane->packed = (ZSTD_inBuffer){ 0 };
	lane->is_stream_broken = true;
	lane->is_unpacking = false;
}

static void start_unpacking(struct lane *lane, const struct record *record)
{
	struct cursor body = record_body(record, lane->outer.big_endian);
	struct bytes packed = cursor_bytes(
		&body, record->type == TYPE_COMPRESSED2 ? cursor_u64(&body) : body.left);
	struct cursor magic = cursor_over(packed, false);

	if (body.failed)
		abandon_stream(lane);
	if (lane->is_stream_broken && cursor_u32(&magic) != ZSTD_MAGICNUMBER) {
		lane->health->damaged_bytes += record->size;
		return;
	}
	if (!lane->zstd)
		lane->zstd = ZSTD_createDStream();
	if (lane->is_stream_broken)
		ZSTD_DCtx_reset(lane->zstd, ZSTD_reset_session_only);
	lane->is_stream_broken = false;
	lane->packed = (ZSTD_inBuffer){ packed.data, packed.size, 0 };
	lane->packed_bytes += packed.size;
	lane->is_unpacking = true;
}

static bool next_unpacked(struct lane *lane, struct record *record)
{
	enum frame_result result = framer_next(&lane->inner, record);

	if (likely(result == FRAME_RECORD))
		return true;
	if (result == FRAME_DAMAGED || lane->is_stream_broken) {
		/* Even if nothing is left over, something was lost. */
		lane->health->damaged_bytes += !lane->inner.window.left;
		abandon_stream(lane);
	}
	lane->is_unpacking = false;
	return false;
}

static void note_cut(struct lane *lane, uint64_t bytes)
{
	lane->health->cut_bytes += MIN(bytes, UINT64_MAX - lane->health->cut_bytes);
	lane->health->is_cut |= bytes != 0;
}

static bool resynchronise(struct lane *lane)
{
	struct framer *outer = &lane->outer;

	if (!framer_resynchronise(outer, lane->latest_ns))
		return false;
	if (outer->lost_at_cut) {
		note_cut(lane, outer->skipped_bytes);
	} else {
		lane->health->damaged_bytes += outer->skipped_bytes;
		abandon_stream(lane);
	}
	outer->skipped_bytes = 0;
	lane->is_resynchronising = false;
	return true;
}

static enum frame_result finish(struct lane *lane)
{
	note_cut(lane, lane->outer.payload_left);
	note_cut(lane, lane->inner.window.left);
	window_release(&lane->outer.window);
	window_release(&lane->inner.window);
	lane->has_ended = true;
	return FRAME_END;
}

enum frame_result lane_next(struct lane *lane, struct record *record, struct chunk **chunk)
{
	for (;;) {
		if (lane->is_unpacking && next_unpacked(lane, record)) {
			*chunk = lane->inner.window.chunk;
			return FRAME_RECORD;
		}
		if (unlikely(lane->is_bomb))
			return finish(lane);
		if (unlikely(lane->is_resynchronising) && !resynchronise(lane))
			return FRAME_STARVED;

		enum frame_result result = framer_next(&lane->outer, record);

		if (result == FRAME_STARVED)
			return result;
		if (result == FRAME_END)
			return finish(lane);
		if (result == FRAME_DAMAGED) {
			lane->is_resynchronising = true;
		} else if (record->type == TYPE_COMPRESSED || record->type == TYPE_COMPRESSED2) {
			start_unpacking(lane, record);
		} else {
			*chunk = lane->outer.window.chunk;
			return result;
		}
	}
}

struct error *lane_failure(const struct lane *lane)
{
	if (lane->outer.window.errnum)
		return error_system(lane->outer.window.errnum, "reading failed");
	if (lane->is_bomb)
		return error_new("its compressed data grows more than %d-fold, as no real one does",
				 MAX_COMPRESSION_RATIO);
	return NULL;
}

void lane_destroy(struct lane *lane)
{
	window_release(&lane->outer.window);
	window_release(&lane->inner.window);
	ZSTD_freeDStream(lane->zstd);
	if (lane->outer.window.fd >= 0)
		close(lane->outer.window.fd);
	free(lane);
}
