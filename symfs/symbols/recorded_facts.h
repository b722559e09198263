/* Looks up the identity that the recording gives for a mapped file. */
#pragma once

#include "private.h"

static inline uint64_t file_key_hash(const struct file_key *key)
{
	return hash_pair((uint64_t)key->major << 32 | key->minor, key->inode);
}

static inline uint64_t build_id_hash(const struct build_id *id)
{
	return hash_bytes(id->bytes, sizeof(id->bytes));
}

bool path_is_vdso(const char *path);
/* Of the file that a mapping names by id, or else by inode. NULL if nothing was told. */
const struct elf_identity *image_set_find_identity(struct image_set *set, const char *path,
						   const struct file_key *key,
						   const struct build_id *mapped_id);
