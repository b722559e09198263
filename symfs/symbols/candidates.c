/* Judges each file that the search finds: is it the build that ran, and what is it good for? */
#include "candidates.h"

#include <zlib.h>

static bool has_more_symbols(const struct elf_file *file, const struct elf_file *best)
{
	struct bytes table = elf_section_bytes(file, elf_file_section(file, ".symtab"));

	return !best ||
	       table.size > elf_section_bytes(best, elf_file_section(best, ".symtab")).size;
}

static int debug_rank(const struct elf_file *file)
{
	return file ? 2 * file->has_lines + file->has_debug_frame : 0;
}

void search_keep(struct search *search, struct elf_file *file)
{
	struct binary *binary = search->binary;

	vector_push(&binary->files, file);
	if (!search->code_fingerprint.size)
		search->code_fingerprint = file->identity.code_fingerprint;
	if (file->has_code && !binary->code)
		binary->code = file;
	if (file->has_symtab && has_more_symbols(file, binary->symtab))
		binary->symtab = file;
	if (debug_rank(file) > debug_rank(binary->debug))
		binary->debug = file;
}

bool binary_is_complete(const struct binary *binary)
{
	return binary->code && binary->symtab && binary->debug && binary->debug->has_lines;
}

void search_refuse(struct search *search, enum refusal refusal, const char *host_path,
		   const struct elf_file *file)
{
	struct binary *binary = search->binary;

	if (binary->refusal)
		return;
	binary->refusal = refusal;
	binary->refused_path = image_set_say(search->set, "%s", host_path);
	if (file)
		binary->refused_identity = file->identity;
}

bool search_is_first_try(struct search *search, const char *host_path)
{
	size_t count = search->tried.strings.count;

	return host_path && string_table_intern(&search->tried, host_path) == count;
}

bool file_has_id(const struct elf_file *file, const struct build_id *id)
{
	return file && build_id_equal(elf_identity_id(&file->identity), id);
}

static bool is_of_build(const struct search *search, const struct elf_file *file)
{
	return file_has_id(file, &search->id) ||
	       (file &&
		build_id_equal(&file->identity.code_fingerprint, &search->code_fingerprint));
}

void search_try_copy(struct search *search, const char *host_path)
{
	if (!search->id.size || binary_is_complete(search->binary) ||
	    !search_is_first_try(search, host_path))
		return;
	AUTO(elf_file) *file = elf_file_open(host_path);

	if (is_of_build(search, file))
		search_keep(search, TAKE(file));
}

static bool runs_on(enum arch kernel, const struct elf_file *file)
{
	/* Under linux32, uname names the narrow architecture, whatever the program's is. */
	return kernel == ARCH_UNKNOWN ||
	       arch_narrow(file->architecture->arch) == arch_narrow(kernel);
}

/* Only where the file says which release it is. */
static bool is_other_release(const struct image *image, const struct elf_file *file)
{
	const char *release = image->set->info->os_release, *label = "vermagic=";
	struct bytes text = elf_section_bytes(file, elf_file_section(file, ".modinfo"));
	uint64_t banner;

	if (image->kind == IMAGE_KERNEL && elf_file_find_name(file, "linux_banner", &banner)) {
		label = "Linux version ";
		text = elf_file_bytes_at(file, banner);
	}
	const uint8_t *found =
		text.size ? memmem(text.data, text.size, label, strlen(label)) : NULL;

	if (!found || !*release)
		return false;
	AUTO_FREE char *wanted = xasprintf("%s%s ", label, release);

	return strncmp((const char *)found, wanted,
		       MIN(strlen(wanted), (size_t)(text.data + text.size - found))) != 0;
}

static enum refusal judge(const struct search *search, const struct elf_file *file)
{
	if (!file)
		return REFUSAL_UNREADABLE;
	if (elf_identity_is_replaced_mark(&search->image->identity))
		return REFUSAL_REPLACED;
	if (search->id.size)
		return is_of_build(search, file) ? REFUSAL_NONE : REFUSAL_OTHER_ID;
	if (image_was_deleted(search->image))
		return REFUSAL_REPLACED;
	if (!runs_on(search->set->info->arch, file))
		return REFUSAL_OTHER_ARCH;
	return is_other_release(search->image, file) ? REFUSAL_OTHER_RELEASE : REFUSAL_NONE;
}

bool search_accepts(const struct search *search, const struct elf_file *file)
{
	return judge(search, file) == REFUSAL_NONE;
}

void search_try_original(struct search *search, const char *host_path, struct elf_file *opened)
{
	AUTO(elf_file) *file = opened;
	enum refusal refusal = judge(search, file);

	if (refusal) {
		search_refuse(search, refusal, host_path, file);
		return;
	}
	search->id = *elf_identity_id(&file->identity);
	search->binary->original = file;
	search_keep(search, TAKE(file));
}

void search_try_original_path(struct search *search, const char *host_path)
{
	if (!search->binary->original && search_is_first_try(search, host_path))
		search_try_original(search, host_path, elf_file_open(host_path));
}

void search_try_linked(struct search *search, const char *host_path, uint32_t checksum)
{
	if (!host_path || binary_is_complete(search->binary))
		return;
	if (search->binary->code->identity.build_id.size) {
		search_try_copy(search, host_path);
		return;
	}
	AUTO(elf_file) *file = elf_file_open(host_path);

	if (file && crc32_z(0, file->bytes.data, file->bytes.size) == checksum)
		search_keep(search, TAKE(file));
}
