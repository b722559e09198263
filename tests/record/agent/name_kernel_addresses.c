/*
 * name_kernel_addresses KALLSYMS: has the agent name each address on standard input in turn, and
 * prints the functions that it notes. Those after a line "last" are named together, as a recording
 * ends. Link it with --wrap for the two functions below.
 */
#include "../../../record/agent/kernel_symbols.h"
#include "../../../record/agent/proc.h"

static const char *kallsyms_path;

bool open_given_file(struct line_reader *reader,
		     const char *path) __asm__("__wrap_line_reader_open");
void print_symbols(struct note_writer *notes, const struct recorded_symbol *symbols,
		   size_t count) __asm__("__wrap_note_kernel_symbols");

bool open_given_file(struct line_reader *reader, const char *path UNUSED)
{
	*reader = (struct line_reader){ .file = fopen(kallsyms_path, "re") };
	return reader->file;
}

void print_symbols(struct note_writer *notes UNUSED, const struct recorded_symbol *symbols,
		   size_t count)
{
	for (size_t i = 0; i < count; i++)
		printf("%" PRIx64 " %" PRIx64 " %s\n", symbols[i].address, symbols[i].size,
		       symbols[i].name);
}

int main(int argc, char **argv)
{
	struct kernel_module modules[] = { { "[low]", 0x1000, 0x1100, .plt_addr = 0 },
					   { "[middle]", 0x9000000, 0x9000100, .plt_addr = 0 },
					   { "[high]", 0xa000000, 0xa000200,
					     .plt_addr = 0xa000100 } };
	struct kernel_maps maps = { .has_addresses = true,
				    .modules = { .items = modules, .count = ARRAY_SIZE(modules) } };
	struct kernel_symbols *symbols = kernel_symbols_create(&maps);
	bool is_last = false;
	char line[32];

	kallsyms_path = argv[argc - 1];
	while (fgets(line, sizeof(line), stdin)) {
		is_last |= strcmp(line, "last\n") == 0;
		kernel_symbols_hit(symbols, strtoull(line, NULL, 16));
		while (!is_last && kernel_symbols_work(symbols, NULL, 0))
			;
	}
	kernel_symbols_end_hits(symbols);
	while (kernel_symbols_work(symbols, NULL, 0))
		;
	kernel_symbols_destroy(symbols);
	return 0;
}
