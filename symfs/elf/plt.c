#include "plt.h"

#include "relocations.h"

static uint64_t got_vaddr_of(const struct elf_file *file)
{
	const struct elf_section *got =
		elf_file_section(file, ".got.plt") ?: elf_file_section(file, ".got");

	return got ? got->header.sh_addr : 0;
}

static void decode_section(const struct elf_file *file, const struct architecture *architecture,
			   const struct elf_section *section, plt_stub_list *stubs)
{
	struct bytes bytes = elf_section_bytes(file, section);
	uint64_t got_vaddr = got_vaddr_of(file);

	for (size_t at = 0; at < bytes.size;) {
		struct cursor code =
			cursor_over((struct bytes){ bytes.data + at, bytes.size - at }, false);
		struct plt_stub stub = { .image_vaddr = section->header.sh_addr + at };

		if (architecture->decode_plt_stub(&code, got_vaddr, &stub) && !code.failed) {
			stub.size = bytes.size - at - code.left;
			vector_push(stubs, stub);
		}
		at += roundup(MAX(stub.size, 1), architecture->plt_alignment);
	}
}

static const char *indirect_target(const struct elf_file *file, const struct relocation *relocation,
				   struct hash_map *resolvers)
{
	struct cursor slot = cursor_over(elf_file_bytes_at(file, relocation->place),
					 elf_file_is_big_endian(file));
	uint64_t resolver = relocation->addend ?: cursor_word(&slot, elf_file_word_size(file));
	const struct hash_entry *entry = hash_map_find(resolvers, resolver + file->moved_by, 0);

	return entry ? entry->pointer : NULL;
}

static void name_targets(const struct elf_file *file, const struct architecture *architecture,
			 struct hash_map *resolvers, plt_stub_list *stubs)
{
	AUTO_HASH_MAP by_slot = { 0 };
	uint64_t first_slot = UINT64_MAX, last_slot = 0;

	vector_for_each (stub, stubs) {
		if (stub->target)
			continue;
		hash_map_get(&by_slot, stub->slot_vaddr, 0)->pointer = stub;
		first_slot = MIN(first_slot, stub->slot_vaddr);
		last_slot = MAX(last_slot, stub->slot_vaddr);
	}
	vector_for_each (section, &file->sections) {
		if (!(section->header.sh_flags & SHF_ALLOC))
			continue;
		struct relocations relocations = relocations_of(file, section);
		struct relocation relocation;

		while (relocations_next_within(&relocations, first_slot, last_slot, &relocation)) {
			const struct hash_entry *entry =
				hash_map_find(&by_slot, relocation.place, 0);
			struct plt_stub *stub = entry ? entry->pointer : NULL;

			if (stub && relocation.type == architecture->indirect_relocation)
				stub->target = indirect_target(file, &relocation, resolvers);
			else if (stub && relocation.symbol.st_name)
				stub->target = elf_strptr(file->elf, relocations.names_section,
							  relocation.symbol.st_name);
		}
	}
}

void plt_find_stubs(const struct elf_file *file, struct hash_map *resolvers, plt_stub_list *stubs)
{
	static const char *const names[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	const struct architecture *architecture = file->architecture;

	if (!architecture->decode_plt_stub)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		decode_section(file, architecture, elf_file_section(file, names[i]), stubs);
	if (stubs->count)
		name_targets(file, architecture, resolvers, stubs);
}
