/*
 * One binary, whichever processes map it. Its files are looked for, and its indexes built, on
 * first use. A file that is not the one that ran is never used. All that an image returns lives as
 * long as its image_set.
 *
 * An `offset` says where in an image something is, without opening it: the file offset in the file
 * that ran, or the runtime address for the kernel, modules, JIT code and unknown memory.
 * An `image_vaddr` is an address in the image's own (link-time) address space.
 */
#pragma once

#include "arch/arch.h"
#include "base/build_id.h"
#include "base/error.h"
#include "base/vector.h"

enum image_kind {
	IMAGE_UNKNOWN, /* addresses that no mapping covers */
	IMAGE_FILE,
	IMAGE_VDSO,
	IMAGE_JIT,
	IMAGE_KERNEL,
	IMAGE_MODULE,
};

struct image;

/* Counts from 0 within the set, so that others can keep arrays by image. */
uint32_t image_index(const struct image *image);
enum image_kind image_kind(const struct image *image);
const char *image_device_path(const struct image *image);
/* Its path then ends in " (deleted)". */
bool image_was_deleted(const struct image *image);
/* The device's path without that mark; for a library in an APK, the APK's. The caller frees it. */
NEVER_NULL char *image_holding_file(const struct image *image);
/* Appends where else the device may have the file: in a container or chroot, or with its process.
 */
void image_other_paths(struct image *image, string_list *device_paths);
/* For generated code: appends the device's paths of the files that may name it. */
void image_jit_files(struct image *image, string_list *maps, string_list *dumps);
/* For generated code that a process inherited, the image that it came from; else the image itself.
 */
struct image *image_forebear(struct image *image);
/* perf's short name: "libc.so.6", "[kernel.kallsyms]", "[ath9k]", "[JIT] tid 1892". */
const char *image_short_name(const struct image *image);
/* Goes by the name, so it needs no file: "libc.so.6" is one, and "fem.solver" is not. */
bool image_is_library(const struct image *image);
/* The recorded build-id, or else the fingerprint. Its size is 0 if there is neither. */
const struct build_id *image_recorded_id(const struct image *image);

/* Whether an address in the image can mean different code at different times. */
bool image_changes_over_time(const struct image *image);

/* JIT code is replaced over time. Gives the offset that means this address at this moment. */
uint64_t image_jit_offset(struct image *image, uint64_t runtime_addr, uint64_t time_ns);

/* Whether that offset is the same at every moment, for as long as image_jit_version is. */
bool image_jit_is_steady(struct image *image, uint64_t runtime_addr);
/* Takes any image of the set. Call it for each sample that uses such an offset again. */
uint64_t image_jit_version(struct image *image, uint64_t time_ns);

/* Fails where nothing tells the image's layout, or no segment holds the offset. */
bool image_offset_to_vaddr(struct image *image, uint64_t offset, uint64_t *image_vaddr);

/*
 * Whether the file's code goes on where one of its mappings ends: how many bytes of it follow, and
 * from which offset. `distance` is from the mapping's start, which has `start_offset`.
 */
uint64_t image_code_beyond(struct image *image, uint64_t start_offset, bool is_executable,
			   uint64_t distance, uint64_t *offset);
/* Says that memory over the file's code is only presumed to be a copy of it. */
void image_presume_moved(struct image *image);

struct symbol {
	uint64_t image_vaddr, size; /* without the Thumb bit */
	const char *name;	    /* as linked */
};

/*
 * Finds the function that covers an address. Returns NULL in a gap between functions: the nearest
 * name would be a wrong one. One function always gives the same pointer.
 */
const struct symbol *image_find_symbol(struct image *image, uint64_t image_vaddr);

/*
 * Appends the names, as linked, that the code at an offset may have had besides its symbol's: those
 * of functions that were folded into it, or of other generated code that held its address.
 */
void image_other_names(struct image *image, uint64_t offset, string_list *names);

/* The name as people read it: demangled and without parameters, like perf. The caller frees it. */
NEVER_NULL char *symbol_demangle(const char *name);
NEVER_NULL char *symbol_demangle_with_parameters(const char *name);
/* Puts `stand_in` for each outermost <…> of a demangled name. One that is left open changes
 * nothing. */
NEVER_NULL char *symbol_without_template_arguments(const char *name, const char *stand_in);

struct source_frame {
	const char *function; /* as linked where DWARF says so; NULL if it has no name */
	const char *file;     /* NULL if unknown */
	uint32_t line;
};

/*
 * The source position of an address: the innermost inlined function first, and the function that
 * holds the code last. Returns how many frames there are; 0 without debug information.
 * The array holds until the next call on this image; its strings stay.
 */
size_t image_find_source(struct image *image, uint64_t image_vaddr,
			 const struct source_frame **frames);

/* A .dwo file that image_find_source has needed for inlined functions, and not found; or NULL. */
const char *image_missing_split_unit(struct image *image);

enum image_verdict {
	IMAGE_PROVEN,	/* It is named from the file that ran, or from the recording itself. */
	IMAGE_UNPROVEN, /* It is named from a file with its path; the recording has no id for it. */
	IMAGE_MISSING,
	IMAGE_MISMATCHED, /* Only other builds were found. */
};

struct image_status {
	enum image_verdict verdict;
	const char *code_path, *debug_path; /* the host files in use, or NULL */
	bool has_symbols;		    /* more than the exported ones */
	bool has_lines, has_unwind_tables;
	bool is_namesake; /* The files were chosen by their name alone. */
	/* Why names may be missing or unproven, as a sentence without its stop; and what to do. */
	const char *reason, *remedy; /* NULL where nothing is amiss */
};

const struct image_status *image_status(struct image *image);
/* Whether it stands for code whose mappings the recording lost. */
bool image_is_in_doubt(const struct image *image);
