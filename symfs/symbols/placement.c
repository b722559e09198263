/* Decides which image a mapping belongs to. */
#include "base/text.h"
#include "perfdata/wire/mapped_paths.h"
#include "recorded_facts.h"

static struct image *add_image(struct image_set *set, enum image_kind kind, const char *path,
			       const char *short_name)
{
	struct image *image = arena_alloc(&set->storage, sizeof(*image));

	image->set = set;
	image->index = set->images.count;
	image->kind = kind;
	image->record = image_set_record(set, path);
	image->short_name = arena_strdup(&set->storage, short_name);
	image->facts_seen = UINT64_MAX;
	vector_push(&set->images, image);
	return image;
}

/* The slot holds until the next call. */
static void **image_slot(struct image_set *set, const char *path, uint64_t hash)
{
	return &hash_map_get(&set->images_by_key, image_set_record(set, path)->number, hash)
			->pointer;
}

struct image *image_set_get(struct image_set *set, enum image_kind kind, const char *path,
			    const char *short_name, uint64_t variant)
{
	void **slot = image_slot(set, path, hash_pair(kind, variant));

	if (!*slot)
		*slot = add_image(set, kind, path, short_name);
	return *slot;
}

struct image *image_set_unknown(struct image_set *images)
{
	return image_set_get(images, IMAGE_UNKNOWN, "[unknown]", "[unknown]", 0);
}

static void take_mapped_id(struct image *image, const struct mmap_event *mmap)
{
	if (mmap->build_id.size && !elf_identity_id(&image->identity)->size) {
		image->identity.build_id = mmap->build_id;
		image->binary = NULL;
	}
}

static struct image *kernel_image(struct image_set *set)
{
	if (!set->kernel.image)
		set->kernel.image = add_image(set, IMAGE_KERNEL, KERNEL_PATH, KERNEL_PATH);
	return set->kernel.image;
}

/* The mapping is named after a symbol, whose address is in the place of the file offset. */
static struct image *place_kernel(struct image_set *set, const struct mmap_event *mmap,
				  const char *anchor_name)
{
	struct kernel *kernel = &set->kernel;

	if (*anchor_name && !kernel->anchor_addr) {
		kernel->anchor_name = arena_strdup(&set->storage, anchor_name);
		kernel->anchor_addr = mmap->file_offset ?: mmap->runtime_addr;
	}
	take_mapped_id(kernel_image(set), mmap);
	return kernel->image;
}

static char *module_short_name(const char *path)
{
	const char *base = path_basename(path), *extension = NULL;

	if (base[0] == '[')
		return xstrdup(base);
	for (const char *found = base; (found = strstr(found, ".ko")); found++)
		extension = found;
	char *name = extension ? xasprintf("[%.*s]", (int)(extension - base), base) : xstrdup(base);

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static struct image_placement place_in_kernel(struct image_set *set, const struct event *event)
{
	const struct mmap_event *mmap = &event->mmap;
	const char *anchor_name = text_after(mmap->path, KERNEL_PATH);

	if (anchor_name)
		return (struct image_placement){ place_kernel(set, mmap, anchor_name),
						 mmap->runtime_addr };
	/* x86 maps a second view of some of its entry code for each CPU. */
	if (strcmp(mmap->path, "__entry_SYSCALL_64_trampoline") == 0)
		return (struct image_placement){ kernel_image(set), mmap->file_offset };
	AUTO_FREE char *name = module_short_name(mmap->path);
	struct image *image =
		image_set_get(set, IMAGE_MODULE, mmap->path, name,
			      hash_pair(mmap->runtime_addr, build_id_hash(&mmap->build_id)));

	/* The kernel's symbols in the recording may be those of a module that was here before. */
	if (event->time_ns && set->info->producer == PRODUCER_PERFRIG) {
		AUTO_FREE char *path =
			xasprintf(MODULE_SYMBOLS_PATH_FORMAT, name, mmap->runtime_addr,
				  build_id_format(&mmap->build_id).hex);

		image->own_names = image_set_record(set, path);
	}
	image->module_base = mmap->runtime_addr;
	take_mapped_id(image, mmap);
	return (struct image_placement){ image, mmap->runtime_addr };
}

/* A BPF program or a trampoline. Like perf, this shows each under its own name. */
static struct image *place_kernel_symbol(struct image_set *set, const struct ksymbol_event *code)
{
	struct image *image = image_set_get(set, IMAGE_MODULE, code->name, code->name,
					    hash_pair(code->runtime_addr, code->size));

	if (!image->own_names) {
		image->own_names = image->record;
		range_table_add(&image->record->symbols,
				(struct symbol){ code->runtime_addr, code->size, code->name }, 0);
	}
	return image;
}

struct image_placement image_set_place_label(struct image_set *images, const char *image_name,
					     const char *name)
{
	struct image *image = image_set_get(images, IMAGE_MODULE, image_name, image_name, 0);
	struct hash_entry *address = hash_map_get(&images->labels, image->index,
						  string_table_intern(&images->sentences, name));

	if (!address->number) {
		address->number = images->labels.entries.count;
		image->holds_labels = true;
		image->own_names = image->record;
		range_table_add(&image->record->symbols,
				(struct symbol){ address->number, 1, name }, 0);
	}
	return (struct image_placement){ image, address->number };
}

bool image_holds_labels(const struct image *image)
{
	return image->holds_labels;
}

/* perf gives a 32-bit process's vDSO the name, and so the build-id, of the 64-bit one. */
static struct image *place_vdso(struct image_set *set, const struct mmap_event *mmap)
{
	bool is_compat = mmap->runtime_addr <= UINT32_MAX &&
			 set->info->producer != PRODUCER_PERFRIG &&
			 arch_narrow(set->info->arch) != set->info->arch;
	bool is_told_by_id = set->info->producer == PRODUCER_PERFRIG;
	struct image *image =
		image_set_get(set, IMAGE_VDSO, mmap->path, mmap->path,
			      is_told_by_id ? build_id_hash(&mmap->build_id) : is_compat);

	image->is_compat_vdso = is_compat;
	take_mapped_id(image, mmap);
	return image;
}

/* The addresses of these files are runtime addresses. */
static struct image *place_art_cache(struct image_set *set, const char *path)
{
	struct image *image = image_set_get(set, IMAGE_JIT, path, java_cache_name(set, path), 0);

	if (!image->jit) {
		struct jit jit = { .map = image->record,
				   .ended_ns = UINT64_MAX,
				   .tried_map = true };

		image->jit = arena_memdup(&set->storage, &jit, sizeof(jit));
	}
	return image;
}

static void note_code_mapping(struct image *image, const struct mmap_event *mmap)
{
	for (size_t i = 0; i < image->mapping_count; i++)
		if (image->mappings[i].file_offset == mmap->file_offset &&
		    image->mappings[i].size == mmap->size)
			return;
	if (image->mapping_count < ARRAY_SIZE(image->mappings)) {
		image->mappings[image->mapping_count++] =
			(struct code_mapping){ mmap->file_offset, mmap->size, mmap->runtime_addr };
		image->layout.is_current = false;
	}
}

/* One build at one path is one image, whether its mappings came with an id or with an inode. */
static struct image *place_file(struct image_set *set, const struct event *event,
				const struct elf_identity *told)
{
	const struct mmap_event *mmap = &event->mmap;
	const struct path_tenant *tenant = path_tenant_of(set, mmap);
	const struct build_id *id = told ? elf_identity_id(told) : &mmap->build_id;
	uint64_t member =
		path_is_archive(mmap->path) && mmap->is_executable ? mmap->file_offset : 0;

	member += tenant ? tenant->variant : 0;
	struct image *image =
		id->size ? *image_slot(set, mmap->path, build_id_hash(id) + member) : NULL;

	if (!image) {
		void **slot = image_slot(set, mmap->path, file_key_hash(&mmap->file) + member);

		image = *slot;
		if (!image || (id->size && !build_id_equal(id, image_recorded_id(image)))) {
			image = add_image(set, IMAGE_FILE, mmap->path, path_basename(mmap->path));
			image->key = mmap->file;
			image->tenant = tenant;
			image->identity = told ? *told : (struct elf_identity){ .build_id = *id };
			if (!mmap->build_id.size)
				*slot = image;
		}
		if (id->size)
			*image_slot(set, mmap->path, build_id_hash(id) + member) = image;
	}
	if (!mmap->is_executable)
		return image;
	note_code_mapping(image, mmap);
	image->last_mapper =
		(struct mapper){ event->pid, mmap->runtime_addr, mmap->runtime_addr + mmap->size };
	if (!image->first_mapper.pid)
		image->first_mapper = image->last_mapper;
	return image;
}

struct image_placement image_set_place(struct image_set *images, const struct event *event)
{
	const struct mmap_event *mmap = &event->mmap;

	if (event->kind == EVENT_KSYMBOL)
		return (struct image_placement){ place_kernel_symbol(images, &event->ksymbol),
						 event->ksymbol.runtime_addr };
	const char *path = mmap->path;

	if (event->mode == CPU_MODE_GUEST_KERNEL)
		return (struct image_placement){ image_set_get(images, IMAGE_UNKNOWN,
							       "[guest.kernel.kallsyms]",
							       "[guest.kernel.kallsyms]", 0),
						 mmap->runtime_addr };
	if (event->mode == CPU_MODE_KERNEL || text_starts_with(path, KERNEL_PATH))
		return place_in_kernel(images, event);
	if (path_is_vdso(path))
		return (struct image_placement){ place_vdso(images, mmap), 0 };
	if (java_cache_name(images, path))
		return (struct image_placement){ place_art_cache(images, path),
						 mmap->runtime_addr };
	if ((path_is_anonymous(path) && !mmap->is_executable) ||
	    strcmp(path, MMAP_PATH_IN_DOUBT) == 0)
		return (struct image_placement){ image_set_get(images, IMAGE_UNKNOWN, path,
							       path_basename(path), 0),
						 mmap->runtime_addr };
	const struct elf_identity *told =
		image_set_find_identity(images, path, &mmap->file, &mmap->build_id);
	bool is_elf = mmap->build_id.size ||
		      (told && elf_identity_id(told)->size && !elf_identity_is_replaced_mark(told));

	if (path_is_anonymous(path) ||
	    (path_is_named_memory(path) && mmap->is_executable && !is_elf))
		return (struct image_placement){ jit_place(images, path, event->pid),
						 mmap->runtime_addr };
	struct image *image = place_file(images, event, told);

	if (path_is_jit_dump(path))
		jit_note_dump(images, event, image);
	return (struct image_placement){ image, mmap->file_offset };
}
