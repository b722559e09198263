/* Judges the files that a search for an image comes across, and keeps the best for each job. */
#pragma once

#include "private.h"

struct search {
	struct image *image;
	struct image_set *set;
	struct binary *binary;
	struct build_id id;
	struct build_id code_fingerprint; /* finds the copies that have another RPATH */
	const char *path;		  /* on the device, without " (deleted)" */
	struct string_table tried;
};

/* Whether it has code, symbols and lines, so that no further file can add anything. */
bool binary_is_complete(const struct binary *binary);
/* `file` may be NULL. */
bool file_has_id(const struct elf_file *file, const struct build_id *id);

/* Whether nothing but a file's place would speak against it. */
bool search_accepts(const struct search *search, const struct elf_file *file);
/* Remembers the first reason why a file was turned down. `file` may be NULL. */
void search_refuse(struct search *search, enum refusal refusal, const char *host_path,
		   const struct elf_file *file);
/* Takes over a file without judging it. */
void search_keep(struct search *search, struct elf_file *file);
/* Takes over a file that ought to be the image's, and remembers why if it is not. */
void search_try_original(struct search *search, const char *host_path, struct elf_file *opened);

/* In the rest, a `host_path` of NULL is passed over. */
bool search_is_first_try(struct search *search, const char *host_path);
void search_try_original_path(struct search *search, const char *host_path);
/* Takes a file that proves to be of the same build. Others say nothing about the image. */
void search_try_copy(struct search *search, const char *host_path);
/* The same for what .gnu_debuglink names: without a build-id, its checksum is the proof. */
void search_try_linked(struct search *search, const char *host_path, uint32_t checksum);

/* other_views.c: the file as the process itself sees it, if it was recorded on this host. */
void search_other_views(struct search *search);
/* namesakes.c */
void search_namesakes(struct search *search);
