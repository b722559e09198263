/*
 * From Linux 6.19, the kernel can put off walking a program's frames until the thread returns to
 * the program. Its samples then end in a cookie, and one later record has the callers of them all.
 * Those samples wait here for that record.
 */
#pragma once

#include "base/buffer.h"
#include "base/hash_map.h"
#include "perfdata/record_header.h"

struct deferred_chains {
	struct hash_map threads; /* by tid */
	size_t waiting_bytes;
	size_t flushed_threads;

	/* The samples that are being given out, and their callers: none if those never came. */
	struct buffer released;
	struct cursor rest;
	VECTOR(uint64_t) chain;
};

/* Copies the sample. Earlier ones of the thread that have another cookie are released. */
void deferred_chains_hold(struct deferred_chains *chains, const struct record *sample, uint32_t tid,
			  uint64_t cookie);
/* Releases the samples that the kernel's record is for. Fails if it is damaged. */
bool deferred_chains_resolve(struct deferred_chains *chains, struct cursor body, uint32_t tid);
/* These release samples without callers. They return whether there were any. */
bool deferred_chains_give_up_thread(struct deferred_chains *chains, uint32_t tid);
bool deferred_chains_give_up_any(struct deferred_chains *chains);

void deferred_chains_release(struct deferred_chains *chains);
