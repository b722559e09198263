/*
 * The recent part of an agent's stream, in bounded memory. Of what is older it keeps only what the
 * rest needs for its names: the header, notes about files, and the tasks that are still alive.
 */
#pragma once

#include "base/buffer.h"

struct backlog_limits {
	uint64_t span_ns;
	size_t size;
};

/* What arrived at once. Parts are numbered from 0. */
struct backlog_part {
	struct buffer records;
	uint64_t arrival_ns;
	uint64_t tag; /* the caller's */
};

struct backlog;

struct backlog *backlog_create(struct backlog_limits limits);
/* Takes whole records of a pipe-mode recording. The first call starts with the magic. */
void backlog_add(struct backlog *backlog, struct bytes records, uint64_t arrival_ns, uint64_t tag);

/* The parts that are held are those from the first up to, but without, the end. */
uint64_t backlog_first(const struct backlog *backlog);
uint64_t backlog_end(const struct backlog *backlog);
const struct backlog_part *backlog_part(const struct backlog *backlog, uint64_t number);

/* Appends what makes a whole pipe-mode recording when the held parts follow it. */
void backlog_put_head(const struct backlog *backlog, struct buffer *recording);

void backlog_destroy(struct backlog *backlog);
DEFINE_AUTO(backlog)
