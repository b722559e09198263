/* Types are numbered by their order and differ in size, so finding one means walking those before.
 */
#include "btf_names.h"

#include "base/cursor.h"

/* By BTF_KIND_*: the bytes that follow a type's first twelve, once and for each of its members. */
static const struct {
	uint8_t fixed, per_member;
} extra_sizes[20] = {
	[1] = { 4, 0 },	 [3] = { 12, 0 }, [4] = { 0, 12 },  [5] = { 0, 12 }, [6] = { 0, 8 },
	[13] = { 0, 8 }, [14] = { 4, 0 }, [15] = { 0, 12 }, [17] = { 4, 0 }, [19] = { 0, 12 },
};

static struct cursor take_section(struct cursor *header, struct cursor body)
{
	cursor_skip(&body, cursor_u32(header));
	return cursor_split(&body, cursor_u32(header));
}

const char *btf_type_name(struct bytes btf, uint32_t type_id)
{
	struct cursor header = cursor_over(btf, HOST_IS_BIG_ENDIAN), body = header;

	cursor_skip(&header, 4); /* magic, version, flags */
	cursor_skip(&body, cursor_u32(&header));
	struct cursor types = take_section(&header, body);
	struct cursor strings = take_section(&header, body);

	for (uint32_t id = 1; id < type_id && !types.failed; id++) {
		cursor_skip(&types, 4); /* name */
		uint32_t info = cursor_u32(&types), kind = info >> 24 & 0x1f;

		if (kind >= ARRAY_SIZE(extra_sizes))
			return NULL;
		cursor_skip(&types,
			    4 + extra_sizes[kind].fixed +
				    (uint64_t)extra_sizes[kind].per_member * (info & 0xffff));
	}
	cursor_skip(&strings, cursor_u32(&types));
	const char *name = cursor_string(&strings);

	return types.failed || strings.failed ? NULL : name;
}
