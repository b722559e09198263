/* What the files for arm64 share. */
#pragma once

#include "arch/descriptor.h"

enum {
	ARM64_FP = 29,
	ARM64_LR = 30,
	ARM64_SP = 31,
};

bool arm64_decode(const struct code *code, uint64_t image_vaddr, struct instruction *instruction);
plt_stub_decoder arm64_decode_plt_stub;
size_t arm64_padding_size(const struct code *code, uint64_t image_vaddr);
enum jump_source arm64_jump_source(const struct code *code, uint64_t image_vaddr);
