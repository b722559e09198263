/* Keeps what the recording tells about its files: their identities, symbols and contents. */
#include "recorded_facts.h"

#include "base/text.h"

/* perfrig gives the other word size's vDSO a name of its own where it has no build-id for it. */
bool path_is_vdso(const char *path)
{
	return strcmp(path, VDSO_PATH) == 0 || strcmp(path, "[vdso32]") == 0 ||
	       strcmp(path, "[vdso64]") == 0;
}

static const struct elf_identity *identity_at(struct image_set *set, const char *path,
					      uint64_t hash)
{
	uint32_t number;
	const struct hash_entry *entry = string_table_find(&set->paths, path, &number)
						 ? hash_map_find(&set->identities, number, hash)
						 : NULL;

	return entry ? entry->pointer : NULL;
}

const struct elf_identity *image_set_find_identity(struct image_set *set, const char *path,
						   const struct file_key *key,
						   const struct build_id *mapped_id)
{
	uint64_t hash = mapped_id->size ? build_id_hash(mapped_id) : file_key_hash(key);
	const struct elf_identity *identity = identity_at(set, path, hash);

	/* The path alone no longer means a file that was deleted, but its id or inode does. */
	if (!identity && (mapped_id->size || key->inode) && text_ends_with(path, DELETED_SUFFIX)) {
		AUTO_FREE char *former = xstrndup(path, strlen(path) - strlen(DELETED_SUFFIX));

		identity = identity_at(set, former, hash);
	}
	/* perf's table goes by path alone. */
	if (!identity && !mapped_id->size && set->info->producer != PRODUCER_PERFRIG)
		identity = identity_at(set, path, file_key_hash(&(struct file_key){ 0 }));
	return identity;
}

const struct elf_identity *image_identity(struct image *image)
{
	struct image_set *set = image->set;

	if (image->facts_seen == set->fact_count)
		return &image->identity;
	image->facts_seen = set->fact_count;
	if (image->kind == IMAGE_VDSO && image->binary && !image->binary->is_proven)
		image->binary = NULL;
	if (image->binary && image->binary->tenancy != image_tenancy(image))
		image->binary = NULL;
	if (image->identity.segment_count || image->is_compat_vdso)
		return &image->identity;
	const struct build_id known = *elf_identity_id(&image->identity);
	const struct elf_identity *told =
		image_set_find_identity(set, image->record->path, &image->key, &known);

	if (!told && image->kind == IMAGE_MODULE)
		told = image_set_find_identity(set, image->short_name, &image->key, &known);
	if (told) {
		image->identity = *told;
		image->layout.is_current = false;
		if (!known.size && elf_identity_id(told)->size)
			image->binary = NULL;
	}
	return &image->identity;
}

const char *image_outer_path(struct image *image)
{
	const struct build_id *id = elf_identity_id(image_identity(image));
	const struct hash_entry *entry =
		hash_map_find(&image->set->outer_paths, image->record->number,
			      id->size ? build_id_hash(id) : file_key_hash(&image->key));

	return entry ? entry->pointer : NULL;
}

static void keep_identity(struct image_set *set, const struct identity_event *event)
{
	/* perf lists the kernel under the name of the vmlinux that it found. */
	bool is_kernel = text_starts_with(event->path, KERNEL_PATH) ||
			 text_starts_with(path_basename(event->path), "vmlinux");
	struct path_record *record = image_set_record(set, is_kernel ? KERNEL_PATH : event->path);
	uint32_t path = record->number;
	const struct build_id *id = elf_identity_id(&event->identity);
	struct elf_identity *identity =
		arena_memdup(&set->storage, &event->identity, sizeof(*identity));

	identity->segment_count = MIN(identity->segment_count, ELF_MAX_SEGMENTS);
	if (id->size) {
		struct hash_entry *entry = hash_map_get(&set->identities, path, build_id_hash(id));

		record->listed_builds += !entry->pointer;
		/* A bare build-id record adds nothing to the agent's own look at the file. */
		if (entry->pointer && !identity->segment_count)
			identity = entry->pointer;
		entry->pointer = identity;
	}
	hash_map_get(&set->identities, path, file_key_hash(&event->file))->pointer = identity;
	if (event->outer_path && event->outer_path[0] == '/')
		hash_map_get(&set->outer_paths, path,
			     id->size ? build_id_hash(id) : file_key_hash(&event->file))
			->pointer = arena_strdup(&set->storage, event->outer_path);
	set->fact_count++;
}

static void keep_symbols(struct image_set *set, const struct symbols_event *event)
{
	struct path_record *record = image_set_record(set, event->path);

	if (event->has_min_vaddr) {
		record->has_min_vaddr = true;
		record->has_min_vaddr_offset = event->has_min_vaddr_offset;
		record->min_vaddr = event->min_vaddr;
		record->min_vaddr_offset = event->min_vaddr_offset;
	}
	for (size_t i = 0; i < event->count; i++) {
		const struct recorded_symbol *symbol = &event->symbols[i];

		range_table_add(
			&record->symbols,
			(struct symbol){ symbol->address, MAX(symbol->size, 1), symbol->name }, 0);
	}
}

static void keep_contents(struct image_set *set, const struct contents_event *event)
{
	if (event->written.by_ns) {
		AUTO_BUFFER text = { 0 };

		buffer_append(&text, event->contents.data, event->contents.size);
		timed_map_add(set, &image_set_record(set, event->path)->timed, text.data,
			      event->written);
		return;
	}
	if (!path_is_vdso(event->path)) {
		buffer_append(&image_set_record(set, event->path)->contents, event->contents.data,
			      event->contents.size);
		return;
	}
	struct elf_file *vdso = elf_file_from_bytes(event->path, event->contents);

	if (vdso) {
		vector_push(&set->vdsos, vdso);
		set->fact_count++;
	}
}

void image_set_learn(struct image_set *images, const struct event *event)
{
	if (event->kind == EVENT_IDENTITY)
		keep_identity(images, &event->identity);
	else if (event->kind == EVENT_SYMBOLS)
		keep_symbols(images, &event->symbols);
	else if (event->kind == EVENT_CONTENTS)
		keep_contents(images, &event->contents);
}
