/* What the parts of this module share. */
#pragma once

#include "base/hash_map.h"
#include "base/string_table.h"
#include "jit.h"
#include "kallsyms.h"
#include "path_tenants.h"
#include "perfdata/wire/archive.h"
#include "proguard.h"
#include "symfs/elf/elf_symbols.h"
#include "symfs/store/lookup.h"
#include "symfs/symbols/image_set.h"

#define KERNEL_PATH "[kernel.kallsyms]"
#define VDSO_PATH "[vdso]"
#define DELETED_SUFFIX " (deleted)"

/* What the recording says about one path. */
struct path_record {
	const char *path;
	uint32_t number;
	struct range_table symbols;
	bool has_min_vaddr, has_min_vaddr_offset;
	uint64_t min_vaddr, min_vaddr_offset;
	struct buffer contents; /* the part that has not been parsed yet */
	struct timed_map timed;
	uint32_t tenant_count, listed_builds;
};

/* Why no file names an image. */
enum refusal {
	REFUSAL_NONE,
	REFUSAL_OTHER_ID,
	REFUSAL_OTHER_ARCH,
	REFUSAL_OTHER_RELEASE,
	REFUSAL_REPLACED,
	REFUSAL_UNREADABLE,
	REFUSAL_OTHER_TENANT,
	REFUSAL_SEVERAL_NAMESAKES,
	REFUSAL_OTHER_SIZE,
};

/* The host's files for one image, all of one build, and the indexes made from them. */
struct binary {
	VECTOR(struct elf_file *) files;
	struct elf_file *code, *symtab, *debug; /* the best for each job, or NULL */
	const struct elf_file *original;	/* the one at the device's path */
	bool is_proven, is_namesake;
	enum tenancy tenancy; /* as it was when they were searched for */
	enum refusal refusal;
	const char *refused_path;
	struct elf_identity refused_identity;

	bool has_symbols, has_names, tried_dwarf;
	struct elf_symbols symbols;
	struct elf_names names;
	struct elf_functions *functions;
	Dwarf *dwarf;
	struct elf_file *shared_dwarf; /* from dwz */
	struct line_index *lines;
};

struct code_mapping {
	uint64_t file_offset, size;
	uint64_t runtime_addr; /* in the first process that mapped it */
};

/* Which file offsets hold which addresses. */
struct layout {
	bool is_current;
	size_t count;
	struct elf_segment segments[ELF_MAX_SEGMENTS];
};

/* A process that mapped a file's code, and where. */
struct mapper {
	uint32_t pid;
	uint64_t start, end;
};

struct image {
	struct image_set *set;
	uint32_t index;
	enum image_kind kind;
	struct path_record *record;
	const char *short_name;
	struct file_key key;
	struct elf_identity identity; /* what the recording has told so far */
	uint64_t facts_seen;
	size_t mapping_count;
	struct code_mapping mappings[ELF_MAX_SEGMENTS];
	struct mapper first_mapper, last_mapper;
	const struct path_tenant *tenant;
	uint64_t module_base;
	struct path_record
		*own_names; /* for kernel code that came during the recording, all it has */
	bool is_presumed_moved, holds_labels;
	bool is_compat_vdso; /* of a 32-bit process on a 64-bit kernel */
	struct jit *jit;
	struct image *forebear;

	struct binary *binary;
	struct layout layout;
	struct image_status status;
};

struct kernel {
	struct image *image;
	/* One symbol and where it was at run time, from the kernel's mapping. */
	const char *anchor_name;
	uint64_t anchor_addr;
	bool knows_slide;
	uint64_t slide; /* runtime_addr minus vmlinux's image_vaddr */
	bool tried_slide;
	struct hash_map shown; /* symbols from tables, in the image's own addresses */

	struct buffer given_kallsyms;
	bool tried_kallsyms;
	struct kallsyms kallsyms;
	uint64_t kallsyms_slide;
	struct image_status kallsyms_status;
};

struct image_set {
	struct image_sources sources;
	const struct recording_info *info;
	struct symfs *symfs;
	struct string_table paths, sentences;
	VECTOR(struct path_record *) records; /* by path number */
	VECTOR(struct image *) images;
	VECTOR(struct binary *) binaries;
	VECTOR(struct elf_file *) vdsos;
	/* These are by path number, and a hash of whatever tells files with that path apart. */
	struct hash_map images_by_key, identities, outer_paths;
	struct hash_map tenants, last_tenants; /* by path number, and by inode or by device */
	struct hash_map labels; /* by image, and by the name's number among the sentences */
	struct jits jits;
	uint64_t fact_count; /* grows with each identity or vDSO that the recording tells of */
	struct kernel kernel;
	struct proguard_mapping proguard;
	struct hash_map restored_symbols; /* by the symbol with the short name */
	struct arena storage;
};

/* image_set.c */
struct path_record *image_set_record(struct image_set *set, const char *path);
/* Formats text that lives as long as the set. */
const char *image_set_say(struct image_set *set, const char *format, ...) PRINTF_LIKE(2, 3);

/* placement.c */
/* Finds the image with this kind, path and variant, or adds it. */
struct image *image_set_get(struct image_set *set, enum image_kind kind, const char *path,
			    const char *short_name, uint64_t variant);

/* other_views.c */
/* Whether this host made the recording, and the file has the inode that was mapped. */
bool image_has_inode_of(const struct image *image, const char *host_path);
/* Where this host reaches the map of a process that still runs, by its own root and pid; or NULL.
 */
const char *jit_map_in_container(struct image_set *set, uint32_t pid);

/* recorded_facts.c */
/* Where the agent found a file of a container or chroot; NULL for any other. */
const char *image_outer_path(struct image *image);
/* Takes in what the recording has said about the image since the last call. */
const struct elf_identity *image_identity(struct image *image);

/* java.c */
/* simpleperf keeps the code that ART made in many files. Gives their one name, or else NULL. */
const char *java_cache_name(const struct image_set *set, const char *path);
/* The symbol, with the name that the ProGuard mapping gives it. It passes NULL through. */
const struct symbol *java_restore_symbol(struct image *image, const struct symbol *symbol);

/* host.c */
bool host_made(const struct recording_info *info);
struct build_id host_kernel_id(const char *notes_path);
struct elf_file *host_vdso(void);
/* A file at a device's path: in the symfs or, with none, here if the recording was made here. */
const char *image_set_find_path(struct image_set *set, const char *device_path);

/* file_search.c */
void image_find_files(struct image *image, struct binary *binary);
struct elf_file *image_find_shared_dwarf(struct image *image, const struct binary *binary,
					 const char *name, const struct build_id *id);

/* binary.c */
struct binary *image_binary(struct image *image);
const struct elf_symbols *binary_symbols(struct binary *binary);
/* The file whose addresses all the others are given; NULL if there is none. */
const struct elf_file *binary_fixed_file(const struct binary *binary);
void binary_destroy(struct binary *binary);

/* layout.c */
const struct layout *image_layout(struct image *image);
/* Whether one of its segments of code has the length of a recorded mapping. */
bool layout_fits_mappings(const struct image *image, const struct elf_file *file);
bool layout_offset_to_vaddr(struct image *image, uint64_t file_offset, uint64_t *image_vaddr);

/* kernel.c */
MUST_CHECK struct error *kernel_check_sources(struct image_set *set);
/* Whether it is known where vmlinux was loaded. */
bool kernel_find_slide(struct image_set *set);
struct range_table *kernel_own_symbols(struct image *image);
uint64_t kernel_offset_to_vaddr(struct image *image, uint64_t runtime_addr);
const struct symbol *kernel_find_symbol(struct image *image, uint64_t image_vaddr);
void kernel_release(struct kernel *kernel);

/* kallsyms_source.c */
/* Chooses, checks and loads the kallsyms on first use. The verdict says how that went. */
const struct image_status *kallsyms_source_status(struct image_set *set);
