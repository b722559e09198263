/* PLT stubs. They are ARM code, which a Thumb caller may enter through `bx pc`. */
#include "arm.h"

#define THUMB_BX_PC 0x4778

static uint32_t arm_immediate(uint32_t instruction)
{
	uint32_t value = instruction & 0xff, rotation = ((instruction >> 8) & 0xf) * 2;

	return rotation ? value >> rotation | value << (32 - rotation) : value;
}

bool arm_decode_plt_stub(struct cursor *code, uint64_t got_vaddr UNUSED, struct plt_stub *stub)
{
	uint32_t pc = stub->image_vaddr + 8 + (plt_skip_if(code, 0xffff, THUMB_BX_PC, 4) ? 4 : 0);
	uint32_t instruction = cursor_u32(code);

	/* ldr ip, [pc, #4]; add ip, ip, pc; ldr pc, [ip]; .word offset */
	if (instruction == 0xe59fc004 && cursor_u32(code) == 0xe08cc00f) {
		cursor_skip(code, 4);
		stub->slot_vaddr = (uint32_t)(pc + 4 + cursor_u32(code));
		return true;
	}
	/* add ip, pc, #a; add ip, ip, #b; [add ip, ip, #c;] ldr pc, [ip, #d]! */
	if ((instruction & 0xfffff000) != 0xe28fc000)
		return false;
	uint32_t slot = pc;

	do {
		slot += arm_immediate(instruction);
		instruction = cursor_u32(code);
	} while ((instruction & 0xfffff000) == 0xe28cc000);
	stub->slot_vaddr = (uint32_t)(slot + (instruction & 0xfff));
	return (instruction & 0xfffff000) == 0xe5bcf000;
}
