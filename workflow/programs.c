/* Reads the names and ids of the user's programs, for deploying and for recording. */
#include "workflow/programs.h"

#include <errno.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "perfdata/wire/notes_writer.h"
#include "symfs/elf/elf_file.h"

struct error *programs_describe(const string_list *paths, struct buffer *text)
{
	vector_for_each (path, paths) {
		if (access(*path, R_OK) != 0)
			return error_system(errno, "cannot read %s", *path);
		AUTO(elf_file) *file = elf_file_open(*path);

		if (!file || (file->header.e_type != ET_EXEC && file->header.e_type != ET_DYN))
			continue;
		size_t size = text->size;

		buffer_printf(text, "%s %s\n",
			      build_id_format(elf_identity_id(&file->identity)).hex,
			      path_basename(*path));
		if (text->size > NOTE_MAX_DATA_SIZE) {
			buffer_truncate(text, size);
			log_warning(
				"the recording has no room to note %s and the programs after it, so "
				"no report will say whether they ran",
				*path);
			break;
		}
	}
	return NULL;
}
