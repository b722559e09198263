/*
 * Finds a file for an image that has no id and is not at its path in the symfs. A file of its name
 * stands in, as unproven, if nothing speaks against it and no other build would do as well.
 */
#include "base/text.h"
#include "candidates.h"

void search_namesakes(struct search *search)
{
	struct symfs *symfs = search->set->symfs;
	struct binary *binary = search->binary;
	AUTO_FREE string_list paths = { 0 };
	AUTO(elf_file) *chosen = NULL;
	const char *misfit = NULL;

	if (!symfs || binary->files.count || binary->refusal || search->path[0] != '/' ||
	    search->image->record->symbols.ranges.count)
		return;
	symfs_find_name(symfs, path_basename(search->path), &paths);
	vector_for_each (path, &paths) {
		AUTO(elf_file) *file = elf_file_open(*path);

		if (!file || !elf_identity_id(&file->identity)->size ||
		    !search_accepts(search, file))
			continue;
		if (!layout_fits_mappings(search->image, file)) {
			misfit = misfit ?: *path;
		} else if (!chosen) {
			chosen = TAKE(file);
		} else if (!elf_identities_agree(&chosen->identity, &file->identity)) {
			search_refuse(search, REFUSAL_SEVERAL_NAMESAKES, chosen->path, chosen);
			return;
		}
	}
	binary->is_namesake = chosen != NULL;
	if (chosen) {
		const char *path = chosen->path;

		search_is_first_try(search, path);
		search_try_original(search, path, TAKE(chosen));
		vector_for_each (copy, &paths)
			search_try_copy(search, *copy);
	} else if (misfit) {
		search_refuse(search, REFUSAL_OTHER_SIZE, misfit, NULL);
	}
}
