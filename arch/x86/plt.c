/* The PLT stubs of GNU ld, gold, lld and mold. */
#include "x86.h"

#define X86_ENDBR 0xfa1e0ff3 /* endbr64; endbr32 differs in one bit */
#define X86_ENDBR_MASK 0xfeffffff

static bool decode(struct cursor *code, uint64_t got_vaddr, bool is_x86_64, struct plt_stub *stub)
{
	size_t size_before = code->left;

	plt_skip_if(code, X86_ENDBR_MASK, X86_ENDBR, 4);
	plt_skip_if(code, 0xffff, 0xbb41, 6); /* mold: mov $index, %r11d */
	plt_skip_if(code, 0xff, 0xb9, 5);     /* mold: mov $offset, %ecx */
	plt_skip_if(code, 0xff, 0xf2, 1);     /* bnd */
	uint16_t opcode = cursor_u16(code);
	int32_t operand = (int32_t)cursor_u32(code);

	if (opcode == 0x25ff && is_x86_64) /* jmp *operand(%rip) */
		stub->slot_vaddr = stub->image_vaddr + (size_before - code->left) + operand;
	else if (opcode == 0x25ff) /* jmp *operand */
		stub->slot_vaddr = (uint32_t)operand;
	else if (opcode == 0xa3ff) /* jmp *operand(%ebx) */
		stub->slot_vaddr = (uint32_t)(got_vaddr + operand);
	else
		return false;
	if (plt_skip_if(code, 0xff, 0x68, 5)) /* The lazy path: push, then jump to the header. */
		plt_skip_if(code, 0xff, 0xe9, 5);
	return true;
}

bool x86_64_decode_plt_stub(struct cursor *code, uint64_t got_vaddr, struct plt_stub *stub)
{
	return decode(code, got_vaddr, true, stub);
}

bool i386_decode_plt_stub(struct cursor *code, uint64_t got_vaddr, struct plt_stub *stub)
{
	return decode(code, got_vaddr, false, stub);
}
