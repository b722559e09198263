/* Records executable mappings, each after what proves which file ran. */
#pragma once

#include "base/hash_map.h"
#include "jit_maps.h"

struct mmap_record {
	struct origin origin;
	uint16_t mode; /* MISC_KERNEL or MISC_USER */
	uint64_t runtime_addr, size, file_offset;
	const char *path;
	struct file_key file;
	struct build_id build_id;
	uint32_t protection, flags;
	/* For a library inside an APK. Its `path` and `file_offset` are then its own. */
	const char *archive_path;
	uint64_t member_offset, member_size;
};

/* Set the first four members, and leave the rest zero. */
struct mmap_writer {
	struct records *records;
	struct jit_maps *jit_maps;
	bool times_are_monotonic;
	bool keeps_read_only_files;

	struct hash_map file_by_key; /* the number is one more than an index of `files` */
	VECTOR(struct known_file) files;
	struct mmap_record last_read_only; /* of a process that was already running */
	struct buffer last_path;
	struct known_vdso {
		bool was_read;
		struct build_id build_id;
	} vdsos[2]; /* the agent's own kind, and that of the other word size */
};

/* For a process's mapping. This fills in what it learns. */
void mmap_writer_add(struct mmap_writer *mmaps, struct mmap_record *map);
/* Reads a line of /proc/PID/maps, from which the path then borrows. */
bool mmap_record_parse(char *line, struct mmap_record *map);
/* Writes the record alone. */
void mmap_record_put(struct records *records, const struct mmap_record *map);
void mmap_writer_release(struct mmap_writer *mmaps);
