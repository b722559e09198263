/* Gives each process its own generated code: a pid is reused, and a child inherits its parent's. */
#include "perfdata/wire/mapped_paths.h"
#include "private.h"

static struct jit *jit_of(struct image_set *set, uint32_t pid)
{
	struct jits *jits = &set->jits;
	struct hash_entry *entry = hash_map_get(&jits->living, pid, 0);

	if (!entry->pointer) {
		AUTO_FREE char *path = xasprintf(JIT_MAP_FORMAT, pid);
		struct jit jit = { .pid = pid,
				   .number = jits->all.count + 1,
				   .born_ns = hash_map_get(&jits->births, pid, 0)->number,
				   .ended_ns = UINT64_MAX,
				   .map = image_set_record(set, path) };

		entry->pointer = arena_memdup(&set->storage, &jit, sizeof(jit));
		vector_push(&jits->all, entry->pointer);
	}
	return entry->pointer;
}

void image_set_begin_process(struct image_set *images, uint32_t pid, uint64_t time_ns)
{
	struct hash_entry *entry = hash_map_find(&images->jits.living, pid, 0);

	if (entry && entry->pointer)
		((struct jit *)TAKE(entry->pointer))->ended_ns = time_ns;
	hash_map_get(&images->jits.births, pid, 0)->number = time_ns;
}

struct image *jit_place(struct image_set *set, const char *path, uint32_t pid)
{
	struct jit *jit = jit_of(set, pid);
	AUTO_FREE char *name = xasprintf("[JIT] tid %" PRId32, (int32_t)pid);
	struct image *image =
		path_is_anonymous(path)
			? image_set_get(set, IMAGE_JIT, jit->map->path, name, jit->number)
			: image_set_get(set, IMAGE_JIT, path, path_basename(path), jit->number);

	image->jit = jit;
	return image;
}

const struct symbol *image_set_unmapped_code(struct image_set *images, uint32_t pid, size_t number,
					     struct image **image)
{
	if (images->info->producer != PRODUCER_SIMPLEPERF)
		return NULL;
	const struct range_table *code = &jit_of(images, pid)->map->symbols;

	if (number >= code->ranges.count)
		return NULL;
	*image = jit_place(images, "//anon", pid);
	return code->ranges.items[number].symbol;
}

struct image *image_set_inherit(struct image_set *images, struct image *image, uint32_t child_pid)
{
	if (!image->jit || !image->jit->number || image->jit->pid == child_pid)
		return image;
	struct jit *jit = jit_of(images, child_pid);
	struct image *copy = image_set_get(images, IMAGE_JIT, image->record->path,
					   image->short_name, (uint64_t)jit->number << 32);

	jit->parent = image->jit;
	copy->jit = jit;
	copy->forebear = image_forebear(image);
	return copy;
}

struct image *image_forebear(struct image *image)
{
	return image->forebear ?: image;
}

void jit_note_dump(struct image_set *set, const struct event *event, struct image *dump_image)
{
	struct jit *jit = jit_of(set, event->pid);

	if (jit->dump_image)
		return;
	jit->dump_image = dump_image;
	jit->dump_mapped_ns = event->time_ns;
	set->jits.part_count++;
}

void image_jit_files(struct image *image, string_list *maps, string_list *dumps)
{
	const struct jit *jit = image->jit;

	for (int i = 0; jit && i < MAX_JIT_ANCESTORS; i++, jit = jit->parent) {
		vector_push(maps, jit->map->path);
		if (jit->dump_image)
			vector_push(dumps, jit_dump_device_path(jit));
	}
}

const char *jit_dump_device_path(const struct jit *jit)
{
	return image_outer_path(jit->dump_image) ?: jit->dump_image->record->path;
}

void jits_release(struct jits *jits)
{
	vector_for_each (jit, &jits->all)
		jit_dump_release(&(*jit)->dump);
	vector_release(&jits->all);
	vector_release(&jits->loads);
	vector_release(&jits->ranges);
	vector_release(&jits->names);
	hash_map_release(&jits->living);
	hash_map_release(&jits->births);
}
