/*
 * probe lines FILE [SYMFS]   does what `addr2line -a -f -i -e FILE` does with standard input
 * probe fetch BUILD_ID       prints the path that the symbol server's file was given
 */
#include <fcntl.h>
#include <stdio.h>

#include "../../../symfs/symbols/line_index.h"
#include "../../../symfs/symbols/symbol_server.h"
#include "base/log.h"

static void print_frames(struct line_index *index, uint64_t image_vaddr)
{
	const struct source_frame *frames;
	size_t count = line_index_find(index, image_vaddr, &frames);

	printf("0x%" PRIx64 "\n", image_vaddr);
	if (!count)
		puts("??\n??:0");
	for (size_t i = 0; i < count; i++)
		printf("%s\n%s:%" PRIu32 "\n", frames[i].function ?: "??", frames[i].file ?: "??",
		       frames[i].line);
}

static struct error *print_lines(const char *path, const char *symfs_directory)
{
	AUTO(symfs) *symfs = NULL;
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	char line[32];

	if (symfs_directory)
		TRY(symfs_open(symfs_directory, &symfs));
	Dwarf *dwarf = dwarf_begin(fd, DWARF_C_READ);

	if (!dwarf)
		return error_new("%s: %s", path, dwarf_errmsg(-1));
	struct line_index *index = line_index_create(dwarf, path, symfs);

	while (fgets(line, sizeof(line), stdin))
		print_frames(index, strtoull(line, NULL, 16));
	line_index_destroy(index);
	dwarf_end(dwarf);
	return NULL;
}

static struct error *fetch(const char *hex)
{
	struct build_id id;
	AUTO_FREE char *path = build_id_from_hex(hex, &id) ? symbol_server_fetch_debug(&id) : NULL;

	puts(path ?: "none");
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	struct error *error =
		strcmp(argv[1], "fetch") == 0 ? fetch(argv[2]) : print_lines(argv[2], argv[3]);
	int status = error ? 1 : 0;

	log_error(error);
	return status;
}
