/* What the files for x86-64 and i386 share. */
#pragma once

#include "arch/descriptor.h"

/* For both x86-64 and i386, by the code's architecture. */
bool x86_decode(const struct code *code, uint64_t image_vaddr, struct instruction *instruction);
plt_stub_decoder x86_64_decode_plt_stub, i386_decode_plt_stub;
extern const struct retpoline x86_64_retpoline, i386_retpoline;
size_t x86_padding_size(const struct code *code, uint64_t image_vaddr);
enum jump_source x86_jump_source(const struct code *code, uint64_t image_vaddr);
