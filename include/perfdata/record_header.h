/* The types of record that a reader meets, and the header that they all start with. */
#pragma once

#include <linux/perf_event.h>

#include "base/cursor.h"
#include "perfdata/wire/notes_layout.h"

/* Those that the C library's kernel headers may lack. */
enum {
	TYPE_DEFERRED_CHAIN = 22,
	TYPE_LAST_OF_KERNEL = 22,

	TYPE_ATTR = 64,
	TYPE_EVENT_TYPE = 65,
	TYPE_TRACING_DATA = 66,
	TYPE_BUILD_ID = 67,
	TYPE_FINISHED_ROUND = 68,
	TYPE_AUXTRACE = 71,
	TYPE_EVENT_UPDATE = 78,
	TYPE_FEATURE = 80,
	TYPE_COMPRESSED = 81,
	TYPE_FINISHED_INIT = 82,
	TYPE_COMPRESSED2 = 83,
	TYPE_LAST_OF_PERF = 84,

	TYPE_SIMPLEPERF_KALLSYMS = 32769,
	TYPE_SIMPLEPERF_SPLIT = 32772,
	TYPE_SIMPLEPERF_SPLIT_END = 32773,
	TYPE_SIMPLEPERF_EVENT_ID = 32774,
	TYPE_SIMPLEPERF_CALLCHAIN = 32775,
	TYPE_SIMPLEPERF_TRACING_DATA = 32777,
	TYPE_LAST_OF_SIMPLEPERF = 32778,
};

#define RECORD_HEADER_SIZE 8
#define RECORD_MAX_SIZE (64 << 20) /* Only simpleperf's can pass 64 KiB. */

struct record {
	uint32_t type;
	uint16_t misc;
	uint32_t size;	   /* with the header */
	const uint8_t *at; /* the header */
};

static inline bool record_type_is_simpleperf(uint32_t type)
{
	return type >= TYPE_SIMPLEPERF_KALLSYMS && type <= TYPE_LAST_OF_SIMPLEPERF;
}

static inline bool record_type_is_known(uint32_t type)
{
	return (type && type <= TYPE_LAST_OF_KERNEL) ||
	       (type >= TYPE_ATTR && type <= TYPE_LAST_OF_PERF) || record_type_is_simpleperf(type);
}

/* `at` must hold a whole header. The caller checks the size before it uses the body. */
static inline struct record record_at(const uint8_t *at, bool big_endian)
{
	struct cursor header = cursor_over((struct bytes){ at, RECORD_HEADER_SIZE }, big_endian);
	struct record record = { .at = at };

	record.type = cursor_u32(&header);
	record.misc = cursor_u16(&header);
	record.size = cursor_u16(&header);
	if (unlikely(record_type_is_simpleperf(record.type))) {
		record.size |= (uint32_t)record.misc << 16;
		record.misc = 0;
	}
	return record;
}

static inline struct cursor record_body(const struct record *record, bool big_endian)
{
	struct bytes body = { record->at + RECORD_HEADER_SIZE, record->size - RECORD_HEADER_SIZE };

	return cursor_over(body, big_endian);
}

static inline bool record_has_notes(const struct record *record)
{
	return record->type == TYPE_EVENT_TYPE &&
	       record->size >= RECORD_HEADER_SIZE + strlen(NOTES_MAGIC) &&
	       memcmp(record->at + RECORD_HEADER_SIZE, NOTES_MAGIC, strlen(NOTES_MAGIC)) == 0;
}

static inline bool record_is_from_guest(const struct record *record)
{
	unsigned int mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	return mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER;
}

/* Takes a whole record off a run of them. */
static inline bool record_take(struct cursor *records, bool big_endian, struct record *record)
{
	if (records->left < RECORD_HEADER_SIZE)
		return false;
	*record = record_at(records->next, big_endian);
	cursor_skip(records, record->size);
	return record->size >= RECORD_HEADER_SIZE && !records->failed;
}
