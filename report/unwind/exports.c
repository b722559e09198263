/* Walks the chain of one bucket, in either kind of ELF hash table. */
#include "exports.h"

#include <gelf.h>
#include <string.h>

/* A linker's chains hold a few names. */
#define MAX_CHAIN 1000
#define SMALLEST_TABLE 4 /* in words */

struct exports exports_open(Elf *elf, Elf_Scn *hash_table)
{
	GElf_Shdr table_header, symbols_header;

	if (!gelf_getshdr(hash_table, &table_header))
		return (struct exports){ 0 };
	Elf_Scn *symbols = elf_getscn(elf, table_header.sh_link);
	const Elf_Data *table = elf_getdata(hash_table, NULL);

	if (!gelf_getshdr(symbols, &symbols_header) || symbols_header.sh_type != SHT_DYNSYM ||
	    !table || !table->d_buf || table->d_size / sizeof(uint32_t) < SMALLEST_TABLE)
		return (struct exports){ 0 };
	return (struct exports){ .elf = elf,
				 .symbols = elf_getdata(symbols, NULL),
				 .names_section = symbols_header.sh_link,
				 .words = table->d_buf,
				 .word_count = table->d_size / sizeof(uint32_t),
				 .is_gnu = table_header.sh_type == SHT_GNU_HASH };
}

static bool read_word(const struct exports *exports, uint64_t index, uint32_t *word)
{
	if (index >= exports->word_count)
		return false;
	*word = exports->words[index];
	return true;
}

static void consider(const struct exports *exports, uint32_t index, const char *name,
		     struct exported *found)
{
	GElf_Sym symbol;

	if (!gelf_getsym(exports->symbols, (int)index, &symbol) || symbol.st_shndx == SHN_UNDEF ||
	    strcmp(elf_strptr(exports->elf, exports->names_section, symbol.st_name) ?: "", name) !=
		    0)
		return;
	if (found->kind == EXPORT_ABSENT)
		*found = (struct exported){ EXPORT_PLAIN, symbol.st_value };
	/* A name may have several versions. */
	if (GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC || found->entry_vaddr != symbol.st_value)
		found->kind = EXPORT_UNKNOWN;
}

/*
 * Both tables begin with the count of their buckets, and a bucket holds its first symbol's index.
 * A chain has a word for each symbol. In System V's it is the next index. In GNU's the next symbol
 * follows directly unless the word is odd, and the table leaves out the first symbols.
 */
struct exported exports_find(const struct exports *exports, const char *name)
{
	const struct exported unknown = { EXPORT_UNKNOWN, 0 };

	if (!exports_are_known(exports) || !exports->words[0])
		return unknown;
	const uint32_t *header = exports->words;
	uint64_t words_per_filter = gelf_getclass(exports->elf) == ELFCLASS64 ? 2 : 1;
	uint64_t buckets = exports->is_gnu ? 4 + header[2] * words_per_filter : 2;
	uint64_t chains = buckets + header[0] - (exports->is_gnu ? header[1] : 0);
	uint32_t hash = exports->is_gnu ? elf_gnu_hash(name) : elf_hash(name), index, link;
	struct exported found = { EXPORT_ABSENT, 0 };

	if (!read_word(exports, buckets + hash % header[0], &index))
		return unknown;
	for (int length = 0; index; length++) {
		if (length == MAX_CHAIN || !read_word(exports, chains + index, &link))
			return unknown;
		consider(exports, index, name, &found);
		index = !exports->is_gnu ? link : link & 1 ? 0 : index + 1;
	}
	return found;
}
