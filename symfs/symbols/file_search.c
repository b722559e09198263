/*
 * Finds the host's files for an image. With a recorded id, any file that has it will do, wherever
 * it lies. With none, the file at the device's path stands in, and its own id finds the others.
 */
#include "base/cursor.h"
#include "base/text.h"
#include "candidates.h"
#include "symbol_server.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* `host_path` is the image's own file, or the archive that holds it. */
static struct elf_file *open_mapped(const struct search *search, const char *host_path)
{
	const char *separator = strstr(search->path, ARCHIVE_SEPARATOR);
	const struct image *image = search->image;

	if (separator)
		return elf_file_open_member(host_path, separator + strlen(ARCHIVE_SEPARATOR));
	return elf_file_open(host_path)
		       ?: elf_file_open_at(host_path, image->mappings[0].file_offset);
}

static void try_mapped(struct search *search, const char *host_path)
{
	if (search_is_first_try(search, host_path))
		search_try_original(search, host_path, open_mapped(search, host_path));
}

/* In the symfs, and on the host itself, where only an id can make a file acceptable. */
static void try_copies_at(struct search *search, const char *device_path)
{
	if (search->set->symfs)
		search_try_copy(search, symfs_find_path(search->set->symfs, device_path));
	if (device_path[0] == '/')
		search_try_copy(search, device_path);
}

static char *build_id_path(const struct build_id *id)
{
	struct build_id_text text = build_id_format(id);

	return xasprintf(DEBUG_ROOT "/.build-id/%.2s/%s.debug", text.hex, text.hex + 2);
}

static void try_copies_by_id(struct search *search)
{
	AUTO_FREE string_list paths = { 0 };

	if (!search->id.size || binary_is_complete(search->binary))
		return;
	if (search->set->symfs)
		symfs_find_id(search->set->symfs, &search->id, &paths);
	vector_for_each (path, &paths)
		search_try_copy(search, *path);
	AUTO_FREE char *by_id = build_id_path(&search->id);
	AUTO_FREE char *by_path = xasprintf(DEBUG_ROOT "%s", search->path);
	AUTO_FREE char *with_suffix = xasprintf("%s.debug", by_path);

	try_copies_at(search, search->path);
	try_copies_at(search, by_id);
	try_copies_at(search, with_suffix);
	try_copies_at(search, by_path);
}

static void follow_debug_link(struct search *search)
{
	static const char *const places[][2] = { { "", "" },
						 { "", ".debug/" },
						 { DEBUG_ROOT, "" } };
	const struct elf_file *code = search->binary->code;
	struct cursor link =
		cursor_over(elf_section_bytes(code, elf_file_section(code, ".gnu_debuglink")),
			    elf_file_is_big_endian(code));
	const char *name = cursor_string(&link);

	cursor_skip(&link, -(strlen(name) + 1) % 4);
	uint32_t checksum = cursor_u32(&link);
	int directory_length = (int)(path_basename(search->path) - search->path);
	struct symfs *symfs = search->set->symfs;
	AUTO_FREE string_list paths = { 0 };

	if (link.failed)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		AUTO_FREE char *path = xasprintf("%s%.*s%s%s", places[i][0], directory_length,
						 search->path, places[i][1], path_basename(name));

		search_try_linked(search, symfs ? symfs_find_path(symfs, path) : path, checksum);
	}
	if (symfs && !binary_is_complete(search->binary))
		symfs_find_name(symfs, path_basename(name), &paths);
	vector_for_each (path, &paths)
		search_try_linked(search, *path, checksum);
}

/* A packed ELF file with the symbols that .dynsym lacks. */
static void unpack_debug_data(struct search *search)
{
	const struct elf_file *code = search->binary->code;
	struct bytes packed = elf_section_bytes(code, elf_file_section(code, ".gnu_debugdata"));
	struct elf_file *file = packed.size ? elf_file_from_bytes(code->path, packed) : NULL;

	if (file) {
		file->has_code = false;
		search_keep(search, file);
	}
}

static void try_by_name(struct search *search, const char *base_name)
{
	AUTO_FREE string_list paths = { 0 };

	if (search->set->symfs && !search->binary->symtab)
		symfs_find_name(search->set->symfs, base_name, &paths);
	vector_for_each (path, &paths) {
		search_try_original_path(search, *path);
		search_try_copy(search, *path);
	}
}

/* simpleperf can keep the very files that ran in its recording. */
static void try_embedded(struct search *search)
{
	struct bytes contents = buffer_bytes(&search->image->record->contents);
	AUTO(elf_file) *file = contents.size ? elf_file_from_bytes(search->path, contents) : NULL;

	if (!file || !file->has_code)
		return;
	search_try_original(search, search->path, TAKE(file));
	search->binary->is_proven |= search->binary->original != NULL;
}

static void search_file(struct search *search)
{
	AUTO_FREE char *file = image_holding_file(search->image);
	struct image_set *set = search->set;
	const char *host_path = image_set_find_path(set, file);

	try_embedded(search);
	if (!search->id.size)
		search_other_views(search);
	if (host_path && !search->binary->original)
		try_mapped(search, host_path);
	try_copies_by_id(search);
	search_other_views(search);
	if (!search->binary->code && set->sources.want && file[0] == '/')
		set->sources.want(set->sources.want_context,
				  image_outer_path(search->image) ?: file, &search->id);
	/* With an id, a namesake that is turned down explains what went wrong. */
	if (search->id.size)
		try_by_name(search, path_basename(search->path));
	else
		search_namesakes(search);
	try_copies_by_id(search);
}

/* The id that perf lists is not for this file, so only its inode can find it. */
static void search_by_inode(struct search *search)
{
	AUTO_FREE string_list paths = { 0 };

	search->id = (struct build_id){ 0 };
	vector_push(&paths, search->path);
	image_other_paths(search->image, &paths);
	/* A file that took another's path is often given its inode too. */
	vector_for_each (path, &paths)
		if (!search->image->tenant->lost_inode && image_has_inode_of(search->image, *path))
			search_try_original_path(search, *path);
	try_copies_by_id(search);
	if (!search->binary->files.count)
		search_refuse(search, REFUSAL_OTHER_TENANT, search->path, NULL);
}

static void search_module(struct search *search)
{
	static const char *const suffixes[] = { ".ko", ".ko.xz", ".ko.zst", ".ko.gz" };
	const char *name = search->image->short_name;

	if (search->path[0] == '/')
		search_try_original_path(search, image_set_find_path(search->set, search->path));
	try_copies_by_id(search);
	for (size_t i = 0; name[0] == '[' && i < ARRAY_SIZE(suffixes); i++) {
		AUTO_FREE char *file =
			xasprintf("%.*s%s", (int)strcspn(name + 1, "]"), name + 1, suffixes[i]);

		try_by_name(search, file);
		for (char *underscore = file; (underscore = strchr(underscore, '_'));)
			*underscore = '-';
		try_by_name(search, file);
	}
	try_copies_by_id(search);
}

static void search_kernel(struct search *search)
{
	static const char *const places[][2] = {
		{ "/boot/vmlinux-", "" },
		{ DEBUG_ROOT "/boot/vmlinux-", "" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ DEBUG_ROOT "/lib/modules/", "/vmlinux" },
	};
	struct image_set *set = search->set;

	search_try_original_path(search, set->sources.vmlinux);
	try_copies_by_id(search);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		AUTO_FREE char *path =
			xasprintf("%s%s%s", places[i][0], set->info->os_release, places[i][1]);

		if (set->symfs && !search->binary->symtab)
			search_try_original_path(search, symfs_find_path(set->symfs, path));
		if (host_made(set->info))
			search_try_copy(search, path);
	}
	try_by_name(search, "vmlinux");
}

static void search_vdso(struct search *search)
{
	struct image_set *set = search->set;
	bool is_compat = search->image->is_compat_vdso;

	vector_for_each (vdso, &set->vdsos) {
		if (search->binary->code || is_compat || strcmp((*vdso)->path, search->path) != 0)
			continue;
		if (search->id.size && !file_has_id(*vdso, &search->id))
			continue;
		search->id = (*vdso)->identity.build_id;
		search->binary->is_proven = true;
		search_keep(search, elf_file_from_bytes(search->path, (*vdso)->bytes));
	}
	if (!search->binary->code && !is_compat && strcmp(search->path, VDSO_PATH) == 0) {
		AUTO(elf_file) *own = host_vdso();

		if (own && (search->id.size ? file_has_id(own, &search->id) : host_made(set->info)))
			search_try_original(search, VDSO_PATH, TAKE(own));
	}
	try_copies_by_id(search);
}

static void ask_symbol_server(struct search *search)
{
	const struct binary *binary = search->binary;
	const struct elf_identity *identity =
		binary->files.count ? &binary->files.items[0]->identity : &search->image->identity;

	if (!identity->build_id.size || (binary->debug && binary->debug->has_lines))
		return;
	AUTO_FREE char *path = symbol_server_fetch_debug(&identity->build_id);

	search_try_copy(search, path);
}

/* prelink moves a library, and keeps its build-id. DWARF cannot move, so the other copies do. */
static void agree_on_addresses(struct binary *binary)
{
	const struct elf_file *fixed = binary_fixed_file(binary);

	vector_for_each (file, &binary->files) {
		uint64_t distance = elf_file_distance_from(fixed, &(*file)->identity);

		if (distance)
			elf_file_move(*file, distance);
	}
}

void image_find_files(struct image *image, struct binary *binary)
{
	const char *recorded_path = image->record->path;
	AUTO_FREE char *path = xstrdup(recorded_path);
	struct search search = { .image = image,
				 .set = image->set,
				 .binary = binary,
				 .id = *elf_identity_id(&image->identity),
				 .code_fingerprint = image->identity.code_fingerprint,
				 .path = path };

	if (image_was_deleted(image))
		path[strlen(path) - strlen(DELETED_SUFFIX)] = '\0';
	binary->tenancy = image_tenancy(image);
	binary->is_proven = search.id.size > 0 && binary->tenancy == TENANCY_SOLE;
	if (binary->tenancy == TENANCY_UNKNOWN)
		search_by_inode(&search);
	else if (image->kind == IMAGE_FILE)
		search_file(&search);
	else if (image->kind == IMAGE_MODULE)
		search_module(&search);
	else if (image->kind == IMAGE_KERNEL)
		search_kernel(&search);
	else if (image->kind == IMAGE_VDSO)
		search_vdso(&search);
	if (binary->code)
		follow_debug_link(&search);
	ask_symbol_server(&search);
	if (binary->code && !binary->symtab)
		unpack_debug_data(&search);
	agree_on_addresses(binary);
	binary->is_proven &= binary->files.count > 0;
	string_table_release(&search.tried);
}

struct elf_file *image_find_shared_dwarf(struct image *image, const struct binary *binary,
					 const char *name, const struct build_id *id)
{
	struct symfs *symfs = image->set->symfs;
	const char *debug_path = binary->debug->path;
	int directory_length = name[0] == '/' ? 0 : (int)(path_basename(debug_path) - debug_path);
	AUTO_FREE char *by_name = xasprintf("%.*s%s", directory_length, debug_path, name);
	AUTO_FREE char *by_id = build_id_path(id);
	AUTO_FREE string_list paths = { 0 };

	if (symfs) {
		symfs_find_id(symfs, id, &paths);
		symfs_find_name(symfs, path_basename(name), &paths);
	} else {
		vector_push(&paths, by_name);
	}
	vector_push(&paths, by_id);
	vector_for_each (path, &paths) {
		AUTO(elf_file) *file = elf_file_open(*path);

		if (file_has_id(file, id))
			return TAKE(file);
	}
	AUTO_FREE char *served = symbol_server_fetch_debug(id);
	AUTO(elf_file) *file = served ? elf_file_open(served) : NULL;

	return file_has_id(file, id) ? TAKE(file) : NULL;
}
