/* A PLT stub, and what each architecture's decoder of them is given. */
#pragma once

#include "base/cursor.h"

struct plt_stub {
	uint64_t image_vaddr, size;
	uint64_t slot_vaddr; /* the GOT entry that it jumps through */
	const char *target;  /* NULL if unknown */
};

/* Decodes the stub at the cursor to find its slot, and leaves the cursor after its jump. */
typedef bool plt_stub_decoder(struct cursor *code, uint64_t got_vaddr, struct plt_stub *stub);

/* Skips `size` bytes if the next four, under the mask, have this value. */
static inline bool plt_skip_if(struct cursor *code, uint32_t mask, uint32_t value, size_t size)
{
	struct cursor ahead = *code;

	if ((cursor_u32(&ahead) & mask) != value || ahead.failed)
		return false;
	cursor_skip(code, size);
	return true;
}
