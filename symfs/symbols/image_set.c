/* Owns the images, and all that they share. */
#include "private.h"

const char *image_set_say(struct image_set *set, const char *format, ...)
{
	AUTO_BUFFER text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	uint32_t number = string_table_intern(&set->sentences, buffer_string(&text));

	return string_table_get(&set->sentences, number);
}

struct path_record *image_set_record(struct image_set *set, const char *path)
{
	uint32_t number = string_table_intern(&set->paths, path);

	if (number == set->records.count) {
		struct path_record *record = arena_alloc(&set->storage, sizeof(*record));

		record->path = string_table_get(&set->paths, number);
		record->number = number;
		vector_push(&set->records, record);
	}
	return set->records.items[number];
}

size_t image_set_count(const struct image_set *images)
{
	return images->images.count;
}

struct image *image_set_at(const struct image_set *images, size_t index)
{
	return images->images.items[index];
}

struct error *image_set_create(const struct image_sources *sources,
			       const struct recording_info *info, struct image_set **images)
{
	AUTO(image_set) *set = xcalloc(1, sizeof(*set));

	set->sources = *sources;
	set->info = info;
	if (sources->symfs)
		TRY(symfs_open(sources->symfs, &set->symfs));
	if (sources->proguard_mapping)
		TRY(proguard_read(sources->proguard_mapping, &set->proguard));
	TRY(kernel_check_sources(set));
	image_set_unknown(set);
	*images = TAKE(set);
	return NULL;
}

void image_set_destroy(struct image_set *images)
{
	vector_for_each (binary, &images->binaries)
		binary_destroy(*binary);
	vector_for_each (vdso, &images->vdsos)
		elf_file_destroy(*vdso);
	vector_for_each (record, &images->records) {
		range_table_release(&(*record)->symbols);
		buffer_release(&(*record)->contents);
		timed_map_release(&(*record)->timed);
	}
	jits_release(&images->jits);
	if (images->symfs)
		symfs_destroy(images->symfs);
	kernel_release(&images->kernel);
	proguard_release(&images->proguard);
	hash_map_release(&images->restored_symbols);
	vector_release(&images->binaries);
	vector_release(&images->vdsos);
	vector_release(&images->records);
	vector_release(&images->images);
	hash_map_release(&images->images_by_key);
	hash_map_release(&images->identities);
	hash_map_release(&images->outer_paths);
	hash_map_release(&images->labels);
	hash_map_release(&images->tenants);
	hash_map_release(&images->last_tenants);
	string_table_release(&images->paths);
	string_table_release(&images->sentences);
	arena_release(&images->storage);
	free(images);
}
