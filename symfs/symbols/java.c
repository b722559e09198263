/* Recognises Android's Java and Kotlin code by its path, and restores its shortened names. */
#include "symfs/symbols/java.h"

#include "base/text.h"
#include "private.h"

const char *java_cache_name(const struct image_set *set, const char *path)
{
	const char *name = path_basename(path);

	if (set->info->producer != PRODUCER_SIMPLEPERF)
		return NULL;
	if (strstr(name, "jit_app_cache"))
		return "[JIT app cache]";
	if (strstr(name, "jit_zygote_cache"))
		return "[JIT zygote cache]";
	return text_starts_with(name, "TemporaryFile-") ? "[JIT cache]" : NULL;
}

/* A memfd since Android 10, and ashmem or named memory before. */
static bool is_jit_memory(const char *path)
{
	return text_starts_with(path, "/memfd:jit-cache") ||
	       text_starts_with(path, "/memfd:/jit-cache") ||
	       text_starts_with(path, "/memfd:jit-zygote-cache") ||
	       (strstr(path, "dalvik-") && strstr(path, "jit-code-cache"));
}

enum java_form image_java_form(const struct image *image)
{
	const char *path = image->record->path;

	if (image->kind == IMAGE_JIT)
		return java_cache_name(image->set, path) || is_jit_memory(path) ? JAVA_JIT
										: JAVA_NONE;
	if (text_ends_with(path, ".oat") || text_ends_with(path, ".odex"))
		return JAVA_PRECOMPILED;
	/* Only simpleperf's unwinder makes frames of the interpreter's place in a method. */
	if (image->set->info->producer == PRODUCER_SIMPLEPERF &&
	    (text_ends_with(path, ".dex") || text_ends_with(path, ".vdex") ||
	     path_is_archive(path)))
		return JAVA_INTERPRETED;
	return JAVA_NONE;
}

bool image_is_java_runtime(const struct image *image)
{
	return strcmp(image->short_name, "libart.so") == 0 ||
	       strcmp(image->short_name, "libartd.so") == 0;
}

const struct symbol *java_restore_symbol(struct image *image, const struct symbol *symbol)
{
	struct image_set *set = image->set;

	if (!symbol || !set->sources.proguard_mapping || !image_java_form(image))
		return symbol;
	struct hash_entry *entry = hash_map_get(&set->restored_symbols, (uintptr_t)symbol, 0);

	if (!entry->pointer) {
		struct symbol *restored = arena_memdup(&set->storage, symbol, sizeof(*symbol));

		restored->name = proguard_restore(&set->proguard, symbol->name) ?: symbol->name;
		entry->pointer = restored;
	}
	return entry->pointer;
}
