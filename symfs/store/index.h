/*
 * What a symfs that perfrig built knows about itself. docs/internals.md has the stored format.
 * Rows refer to each other by position plus one, so that 0 means none.
 */
#pragma once

#include "base/buffer.h"
#include "base/build_id.h"
#include "base/error.h"
#include "base/hash_map.h"
#include "base/string_table.h"

/* This directory is what marks a symfs as perfrig's own. */
#define SYMFS_PRIVATE ".perfrig-symfs"
#define SYMFS_INDEX SYMFS_PRIVATE "/index"
#define SYMFS_FILES SYMFS_PRIVATE "/files"

/* Stored, and ordered so that a greater sum is a richer file. */
enum file_content {
	CONTENT_CODE = 1,
	CONTENT_MINI_SYMBOLS = 2,
	CONTENT_SYMBOLS = 4,
	CONTENT_LINES = 8,
};

/* A copy that the symfs holds. It never changes. */
struct kept_file {
	uint64_t serial; /* 0 once it is dropped; later files have greater ones */
	uint64_t size;
	struct build_id id;
	uint8_t content;
	const char *origin;	/* where it was copied from */
	uint64_t inode;		/* 0 until the store has looked */
	uint32_t next_twin;	/* the previous file with this id */
	uint32_t next_namesake; /* the previous file with this id, or none, and this name */
};

struct file_stamp {
	uint64_t size, inode, modified_ns, changed_ns;
};

/* A host file that was looked at, so that it is read again only when it changes. */
struct source_file {
	struct file_stamp stamp;
	uint32_t file; /* 0: of no use */
	bool is_present, is_checked;
};

/* A device's path, and the build that belongs there. */
struct mirror {
	uint32_t file;
	uint32_t source; /* if there is one, the mirror follows it through rebuilds */
	uint8_t rank;	 /* of the claim that this run made, or 0 */
};

/* All zeros is an empty index. */
struct symfs_index {
	uint64_t last_serial;
	VECTOR(struct kept_file) files;
	VECTOR(struct source_file) sources;
	VECTOR(struct mirror) mirrors;
	struct string_table source_paths, mirror_paths; /* numbered like their rows */
	struct hash_map twins, namesakes;		/* the latest of each */
	struct hash_map richest;			/* answers of symfs_index_richest */
	struct arena origins;
};

/* An index from a later perfrig gives an error whose errnum is ENOTSUP. */
MUST_CHECK struct error *symfs_index_decode(struct bytes bytes, struct symfs_index *index);
/* Leaves out dropped files, absent sources, and the rows that refer to them. */
void symfs_index_encode(const struct symfs_index *index, struct buffer *bytes);
/* Reads and decodes the index of a symfs. If there is none, the error's errnum is ENOENT. */
MUST_CHECK struct error *symfs_index_load(const char *directory, struct buffer *bytes,
					  struct symfs_index *index);
void symfs_index_release(struct symfs_index *index);
#define AUTO_SYMFS_INDEX CLEANUP(symfs_index_release) struct symfs_index

uint32_t symfs_index_add_file(struct symfs_index *index, struct kept_file file);
/* These two find the row, or add an empty one. */
uint32_t symfs_index_source(struct symfs_index *index, const char *host_path);
uint32_t symfs_index_mirror(struct symfs_index *index, const char *relative_path);

/* The latest file that may have this id, or this id and name; or 0. */
uint32_t symfs_index_first_twin(struct symfs_index *index, const struct build_id *id);
uint32_t symfs_index_first_namesake(struct symfs_index *index, const struct build_id *id,
				    const char *name);
/* Of the files with this id and all of `content`, the richest and then the latest; or 0. */
uint32_t symfs_index_richest(struct symfs_index *index, const struct build_id *id,
			     unsigned int content);

static inline struct kept_file *symfs_index_file(const struct symfs_index *index, uint32_t file)
{
	return &index->files.items[file - 1];
}

struct kept_name {
	char text[240];
};

/* The file's name inside SYMFS_FILES. */
struct kept_name kept_file_name(const struct kept_file *file);

/* Whether a path stays below the symfs's root, and out of its private directory. */
bool mirror_path_is_safe(const char *relative_path);
