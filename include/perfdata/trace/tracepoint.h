/*
 * A tracepoint's format, and the fields of its samples. Look a field up once, and then read it from
 * each sample's `raw`. Every read is checked against the size of the payload.
 */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

enum field_place {
	FIELD_FIXED,
	/* The field's 32 bits hold a size, and where the contents start: */
	FIELD_DYNAMIC,	/* from the start of the payload (__data_loc) */
	FIELD_RELATIVE, /* from the end of the field (__rel_loc) */
};

enum field_kind {
	FIELD_NUMBER,
	FIELD_ADDRESS, /* a pointer, or an unsigned long */
	FIELD_TEXT,
	FIELD_BYTES, /* any other array or structure */
};

struct tracepoint_field {
	const char *name;
	uint32_t offset, size;
	enum field_place place;
	enum field_kind kind;
	bool is_signed, big_endian;
};

struct tracepoint {
	const char *name;   /* "sched:sched_switch" */
	uint64_t id;	    /* the `config` of its sources; it differs between kernels */
	const char *format; /* the text of its file in tracefs */
	/* The first are the `common_` ones, which every tracepoint has. */
	const struct tracepoint_field *fields;
	size_t field_count, common_count;
	/* The kernel's constant strings that a field may point to, as `printk_formats` lists them.
	 */
	const char *kernel_strings;
	uint8_t long_size; /* the kernel's */
	bool big_endian;
};

/* NULL if there is no such field, or if `tracepoint` is NULL. */
const struct tracepoint_field *tracepoint_field(const struct tracepoint *tracepoint,
						const char *name);

/* Whether every field lies inside the payload. */
bool tracepoint_fits(const struct tracepoint *tracepoint, struct bytes raw);

/* A field's contents, wherever they lie. `data` is NULL if that is outside the payload. */
struct bytes field_bytes(const struct tracepoint_field *field, struct bytes raw);

/*
 * Reads a number, and extends its sign if it has one. Returns false, and gives 0, if `field` is
 * NULL, is no number, or lies outside the payload.
 */
static inline bool field_read(const struct tracepoint_field *field, struct bytes raw,
			      int64_t *value)
{
	*value = 0;
	if (unlikely(!field || field->kind > FIELD_ADDRESS))
		return false;

	struct cursor cursor = cursor_over(raw, field->big_endian);
	unsigned int spare_bits = 64 - 8 * field->size;

	cursor_skip(&cursor, field->offset);
	uint64_t bits = field->size == 1   ? cursor_u8(&cursor)
			: field->size == 2 ? cursor_u16(&cursor)
					   : cursor_word(&cursor, field->size);

	*value = field->is_signed ? (int64_t)(bits << spare_bits) >> spare_bits : (int64_t)bits;
	return !cursor.failed;
}

/* Like field_read, for a caller to whom 0 is as good as nothing. */
static inline int64_t field_number(const struct tracepoint_field *field, struct bytes raw)
{
	int64_t value;

	field_read(field, raw, &value);
	return value;
}

/* Copies a string into `text`, cut to fit, and returns it. It is "" where there is none. */
const char *field_string(const struct tracepoint_field *field, struct bytes raw, char *text,
			 size_t size);

/* The constant string that a field points to, or NULL. The caller frees it. This is slow. */
char *tracepoint_kernel_string(const struct tracepoint *tracepoint, uint64_t runtime_addr);

/* Appends a field's value as its type suggests. Returns false if it lies outside the payload. */
bool field_append(const struct tracepoint_field *field, struct bytes raw, struct buffer *text);
