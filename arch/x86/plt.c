/* The PLT stubs of GNU ld, gold, lld and mold. */
#include "x86.h"

#define X86_ENDBR 0xfa1e0ff3 /* endbr64; endbr32 differs in one bit */
#define X86_ENDBR_MASK 0xfeffffff

/* mov %r11, (%rsp); ret */
static const uint8_t retpoline_64[] = { 0x4c, 0x89, 0x1c, 0x24, 0xc3 };
/* The same with %eax, which it also restores from where the stub pushed it. */
static const uint8_t retpoline_32[] = { 0x89, 0x0c, 0x24, 0x8b, 0x4c, 0x24, 0x04, 0x89,
					0x44, 0x24, 0x04, 0x89, 0xc8, 0x59, 0xc3 };

const struct retpoline x86_64_retpoline = { { retpoline_64, sizeof(retpoline_64) }, 8, 8 };
const struct retpoline i386_retpoline = { { retpoline_32, sizeof(retpoline_32) }, 8, 4 };

/* All stubs of `-z retpolineplt` end here, so it has no target. With `-z now` it calls itself. */
static bool decode_retpoline(struct cursor code, const struct retpoline *retpoline,
			     struct cursor *after, struct plt_stub *stub)
{
	plt_skip_if(&code, UINT32_MAX, 0x0be8, 16);
	struct bytes found = cursor_bytes(&code, retpoline->code.size);

	if (code.failed || memcmp(found.data, retpoline->code.data, found.size) != 0)
		return false;
	stub->target = "retpoline";
	*after = code;
	return true;
}

/* lld's stub loads the slot into %r11 or %eax, and then goes to the retpoline. */
static bool decode_retpoline_stub(struct cursor code, uint64_t got_vaddr, bool is_x86_64,
				  struct cursor *after, struct plt_stub *stub)
{
	uint64_t base = 0;

	if (is_x86_64 && plt_skip_if(&code, 0xffffff, 0x1d8b4c, 3)) /* mov operand(%rip) */
		base = stub->image_vaddr + 7;
	else if (!is_x86_64 &&
		 plt_skip_if(&code, 0xffffff, 0x838b50, 3)) /* push; mov operand(%ebx) */
		base = got_vaddr;
	else if (is_x86_64 || !plt_skip_if(&code, 0xffff, 0xa150, 2)) /* push; mov operand */
		return false;
	stub->slot_vaddr = base + (int32_t)cursor_u32(&code);
	if (!is_x86_64)
		stub->slot_vaddr &= UINT32_MAX;
	plt_skip_if(&code, 0xff, 0xe8, 5);	/* call */
	if (!plt_skip_if(&code, 0xff, 0xe9, 5)) /* jmp */
		return false;
	*after = code;
	return true;
}

static bool decode_jump(struct cursor *code, uint64_t got_vaddr, bool is_x86_64,
			struct plt_stub *stub)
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
	return true;
}

static bool decode(struct cursor *code, uint64_t got_vaddr, bool is_x86_64, struct plt_stub *stub)
{
	if (decode_retpoline(*code, is_x86_64 ? &x86_64_retpoline : &i386_retpoline, code, stub))
		return true;
	if (!decode_retpoline_stub(*code, got_vaddr, is_x86_64, code, stub) &&
	    !decode_jump(code, got_vaddr, is_x86_64, stub))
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
