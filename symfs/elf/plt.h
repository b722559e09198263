/* Finds PLT stubs by decoding them: their order and size differ between linkers. */
#pragma once

#include "base/hash_map.h"
#include "symfs/elf/elf_file.h"

typedef VECTOR(struct plt_stub) plt_stub_list;

/* `resolvers` maps the address of each indirect function's resolver to its name. */
void plt_find_stubs(const struct elf_file *file, struct hash_map *resolvers, plt_stub_list *stubs);
