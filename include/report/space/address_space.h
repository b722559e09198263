/* What a process, or the kernel, has mapped at one moment. */
#pragma once

#include "symfs/symbols/image.h"

struct mapping {
	uint64_t start, end; /* runtime addresses; `end` is outside */
	uint64_t start_offset;
	struct image *image;
	bool is_executable;
};

struct address_space;

struct address_space *address_space_create(void);
/* Another owner of the same mappings, as after fork. */
struct address_space *address_space_share(struct address_space *space);
void address_space_destroy(struct address_space *space);

/* The new mapping replaces whatever it overlaps. A shared space is copied first. */
void address_space_map(struct address_space **owner, const struct mapping *mapping);

/* NULL where nothing is mapped. The mapping holds until the space changes. */
const struct mapping *address_space_find(const struct address_space *space, uint64_t runtime_addr);

/* All of them, by address. They hold until the space changes. */
const struct mapping *address_space_mappings(const struct address_space *space, size_t *count);

/*
 * A key for caches: while it stays the same, so does every address that was mapped. No two spaces
 * have the same one, and it is never 0.
 */
uint64_t address_space_version(const struct address_space *space);

static inline uint64_t mapping_offset(const struct mapping *mapping, uint64_t runtime_addr)
{
	return runtime_addr - mapping->start + mapping->start_offset;
}
