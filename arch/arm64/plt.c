/* PLT stubs, with or without branch protection. */
#include "arm64.h"

#define ARM64_BTI_C 0xd503245f
#define ARM64_AUTI1716 0xd503219f /* with key A; key B differs in one bit */
#define ARM64_AUTI1716_MASK 0xffffffbf
#define ARM64_BR_X17 0xd61f0220

bool arm64_decode_plt_stub(struct cursor *code, uint64_t got_vaddr UNUSED, struct plt_stub *stub)
{
	uint64_t pc = stub->image_vaddr + (plt_skip_if(code, UINT32_MAX, ARM64_BTI_C, 4) ? 4 : 0);
	uint32_t adrp = cursor_u32(code);
	uint32_t load = cursor_u32(code);

	/* adrp x16, page; ldr x17, [x16, offset]; add x16, x16, offset; [autia1716;] br x17 */
	if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
		return false;
	uint64_t pages = ((adrp >> 5) & 0x7ffff) << 2 | ((adrp >> 29) & 3);

	pages = (pages ^ 0x100000) - 0x100000;
	stub->slot_vaddr = (pc & ~UINT64_C(0xfff)) + (pages << 12) + ((load >> 10) & 0xfff) * 8;
	cursor_skip(code, 4);
	plt_skip_if(code, ARM64_AUTI1716_MASK, ARM64_AUTI1716, 4);
	return cursor_u32(code) == ARM64_BR_X17;
}
