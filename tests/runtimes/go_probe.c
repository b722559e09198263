/*
 * go_probe functions FILE   prints the address and the name of each function in a Go table
 * go_probe lines FILE       prints the files and lines of each address on standard input
 */
#include <stdio.h>

#include "symfs/elf/go_table.h"

static void print_functions(const struct go_table *table)
{
	struct go_function function;

	for (size_t i = 0; i < go_table_function_count(table); i++)
		if (go_table_function_at(table, i, &function))
			printf("%" PRIx64 " %s\n", function.symbol.image_vaddr,
			       function.symbol.name);
}

static void print_lines(struct go_table *table)
{
	char line[32];

	while (fgets(line, sizeof(line), stdin)) {
		const struct source_frame *frames;
		size_t count = go_table_find_source(table, strtoull(line, NULL, 16), &frames);

		for (size_t i = 0; i < count; i++)
			printf("%s\n%s:%" PRIu32 "\n", frames[i].function ?: "??",
			       frames[i].file ?: "??", frames[i].line);
		putchar('\n');
	}
}

int main(int argc, char **argv)
{
	AUTO(elf_file) *file = argc == 3 ? elf_file_open(argv[2]) : NULL;
	AUTO(go_table) *table = file ? go_table_open(file) : NULL;

	if (!table)
		return 1;
	if (strcmp(argv[1], "functions") == 0)
		print_functions(table);
	else
		print_lines(table);
	return 0;
}
