/*
 * What proves that a file on the host is the one that ran on the device. Both sides compute it
 * with this code, which needs libc alone, for any ELF class and byte order.
 */
#pragma once

#include "base/build_id.h"

#define ELF_MAX_SEGMENTS 16

/* A PT_LOAD program header. */
struct elf_segment {
	uint64_t file_offset, image_vaddr, file_size, memory_size;
	uint32_t flags; /* PF_* */
};

struct elf_identity {
	struct build_id build_id;
	/*
	 * A hash of the executable segments that stripping does not change. Only files with no
	 * build-id have one. Recordings store it, so the hash can never change.
	 */
	struct build_id fingerprint;
	/*
	 * The same without the dynamic linker's tables, which hold the RPATH that installing edits.
	 * Only a file in which they share a segment with the code has one, as on ARM.
	 */
	struct build_id code_fingerprint;
	uint32_t segment_count;
	struct elf_segment segments[ELF_MAX_SEGMENTS];
};

/* Returns false if the bytes are no ELF file. Touches the code only if there is no build-id. */
bool elf_identity_read(struct bytes file, struct elf_identity *identity);

/* Finds NT_GNU_BUILD_ID in a run of ELF notes, such as /sys/kernel/notes. */
struct build_id elf_notes_build_id(struct bytes notes, bool big_endian);

/* The fingerprint for a file that was gone before the agent could read it. No file has it. */
static inline struct build_id elf_replaced_mark(void)
{
	return (struct build_id){ 8, { 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff } };
}

static inline bool elf_identity_is_replaced_mark(const struct elf_identity *identity)
{
	struct build_id mark = elf_replaced_mark();

	return build_id_equal(&identity->fingerprint, &mark);
}
