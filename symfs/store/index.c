/* Reads, writes and searches the index of a symfs. */
#include "index.h"

#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"

#define INDEX_MAGIC "perfrig symfs"
#define INDEX_VERSION 1
#define INDEX_MAX_SIZE ((size_t)1 << 30)

static uint64_t id_key(const struct build_id *id)
{
	return hash_bytes(id->bytes, sizeof(id->bytes));
}

/* Returns the row that the entry held before. */
static uint32_t exchange(struct hash_entry *entry, uint32_t row)
{
	uint32_t previous = entry->number;

	entry->number = row;
	return previous;
}

uint32_t symfs_index_add_file(struct symfs_index *index, struct kept_file file)
{
	const char *name = path_basename(file.origin);
	uint64_t key = id_key(&file.id);
	uint32_t row = index->files.count + 1;

	file.next_namesake =
		exchange(hash_map_get(&index->namesakes, key, hash_bytes(name, strlen(name))), row);
	file.next_twin = file.id.size ? exchange(hash_map_get(&index->twins, key, 0), row) : 0;
	file.origin = arena_strdup(&index->origins, file.origin);
	vector_push(&index->files, file);
	index->last_serial = MAX(index->last_serial, file.serial);
	return row;
}

uint32_t symfs_index_source(struct symfs_index *index, const char *host_path)
{
	uint32_t source = string_table_intern(&index->source_paths, host_path) + 1;

	vector_extend_to(&index->sources, source);
	return source;
}

uint32_t symfs_index_mirror(struct symfs_index *index, const char *relative_path)
{
	uint32_t mirror = string_table_intern(&index->mirror_paths, relative_path) + 1;

	vector_extend_to(&index->mirrors, mirror);
	return mirror;
}

uint32_t symfs_index_first_twin(struct symfs_index *index, const struct build_id *id)
{
	const struct hash_entry *latest = hash_map_find(&index->twins, id_key(id), 0);

	return latest ? latest->number : 0;
}

uint32_t symfs_index_first_namesake(struct symfs_index *index, const struct build_id *id,
				    const char *name)
{
	const struct hash_entry *latest =
		hash_map_find(&index->namesakes, id_key(id), hash_bytes(name, strlen(name)));

	return latest ? latest->number : 0;
}

uint32_t symfs_index_richest(struct symfs_index *index, const struct build_id *id,
			     unsigned int content)
{
	uint32_t first = symfs_index_first_twin(index, id), best = 0;
	/* A tree may hold thousands of copies of one build. A new one changes `first`. */
	struct hash_entry *answer = hash_map_get(&index->richest, first, content);

	if (answer->number && symfs_index_file(index, answer->number)->serial)
		return answer->number;
	for (uint32_t at = first; at;) {
		const struct kept_file *file = symfs_index_file(index, at);

		if (file->serial && build_id_equal(&file->id, id) &&
		    (file->content & content) == content &&
		    (!best || file->content > symfs_index_file(index, best)->content))
			best = at;
		at = file->next_twin;
	}
	answer->number = best;
	return best;
}

struct kept_name kept_file_name(const struct kept_file *file)
{
	enum {
		MAX_LENGTH = 200
	};
	const char *base = path_basename(file->origin);
	size_t length = strlen(base);
	struct kept_name name;

	/* The end of a name says what kind of file it is, so the start is what gets cut. */
	snprintf(name.text, sizeof(name.text), "%" PRIu64 "-%.*s", file->serial, MAX_LENGTH,
		 base + length - MIN(length, MAX_LENGTH));
	return name;
}

bool mirror_path_is_safe(const char *relative_path)
{
	if (text_starts_with(relative_path, SYMFS_PRIVATE) || strlen(relative_path) >= PATH_MAX)
		return false;
	for (const char *part = relative_path;; part++) {
		size_t length = strcspn(part, "/");

		if (length > NAME_MAX || (length <= 2 && strncmp(part, "..", length) == 0))
			return false;
		part += length;
		if (!*part)
			return true;
	}
}

static uint32_t read_reference(struct cursor *cursor, size_t row_count)
{
	uint32_t reference = cursor_u32(cursor);

	cursor->failed |= reference > row_count;
	return reference;
}

static void decode_file(struct cursor *cursor, struct symfs_index *index)
{
	struct kept_file file = { 0 };

	file.serial = cursor_u64(cursor);
	file.size = cursor_u64(cursor);
	file.content = cursor_u8(cursor);
	file.id = build_id_from_bytes(cursor_bytes(cursor, cursor_u8(cursor)));
	file.origin = cursor_string(cursor);
	cursor->failed |= !file.serial || file.serial > index->last_serial;
	symfs_index_add_file(index, file);
}

static void decode_source(struct cursor *cursor, struct symfs_index *index)
{
	struct source_file source = { .is_present = true };

	source.stamp.size = cursor_u64(cursor);
	source.stamp.inode = cursor_u64(cursor);
	source.stamp.modified_ns = cursor_u64(cursor);
	source.stamp.changed_ns = cursor_u64(cursor);
	source.file = read_reference(cursor, index->files.count);
	uint32_t row = symfs_index_source(index, cursor_string(cursor));
	index->sources.items[row - 1] = source;
}

static void decode_mirror(struct cursor *cursor, struct symfs_index *index)
{
	struct mirror mirror = { 0 };

	mirror.file = read_reference(cursor, index->files.count);
	mirror.source = read_reference(cursor, index->sources.count);
	const char *path = cursor_string(cursor);
	cursor->failed |= !mirror_path_is_safe(path);
	uint32_t row = symfs_index_mirror(index, path);
	index->mirrors.items[row - 1] = mirror;
}

struct error *symfs_index_decode(struct bytes bytes, struct symfs_index *index)
{
	struct cursor cursor = cursor_over(bytes, false);
	bool has_magic = strcmp(cursor_string(&cursor), INDEX_MAGIC) == 0;
	uint32_t version = cursor_u32(&cursor);

	if (has_magic && version > INDEX_VERSION)
		return error_system(ENOTSUP, "the index has version %u, from a later perfrig",
				    version);
	index->last_serial = cursor_u64(&cursor);
	cursor.failed |= !has_magic || index->last_serial > INT64_MAX;
	while (!cursor.failed) {
		uint8_t kind = cursor_u8(&cursor);

		if (kind == 'F')
			decode_file(&cursor, index);
		else if (kind == 'S')
			decode_source(&cursor, index);
		else if (kind == 'M')
			decode_mirror(&cursor, index);
		else if (kind == 'E' && !cursor.left)
			return NULL;
		else
			break;
	}
	symfs_index_release(index);
	return error_new("the index is damaged");
}

static void put_number(struct buffer *bytes, uint64_t number, size_t size)
{
	uint64_t little = htole64(number);

	buffer_append(bytes, &little, size);
}

static void put_string(struct buffer *bytes, const char *text)
{
	buffer_append(bytes, text, strlen(text) + 1);
}

/* Both fill `written` with each row's new number. */
static void encode_files(const struct symfs_index *index, struct buffer *bytes, uint32_t *written)
{
	uint32_t count = 0;

	vector_for_each (file, &index->files) {
		if (!file->serial)
			continue;
		written[file - index->files.items + 1] = ++count;
		put_number(bytes, 'F', 1);
		put_number(bytes, file->serial, 8);
		put_number(bytes, file->size, 8);
		put_number(bytes, file->content, 1);
		put_number(bytes, file->id.size, 1);
		buffer_append(bytes, file->id.bytes, file->id.size);
		put_string(bytes, file->origin);
	}
}

static void encode_sources(const struct symfs_index *index, struct buffer *bytes,
			   const uint32_t *files, uint32_t *written)
{
	uint32_t count = 0;

	for (size_t i = 0; i < index->sources.count; i++) {
		const struct source_file *source = &index->sources.items[i];

		if (!source->is_present || (source->file && !files[source->file]))
			continue;
		written[i + 1] = ++count;
		put_number(bytes, 'S', 1);
		put_number(bytes, source->stamp.size, 8);
		put_number(bytes, source->stamp.inode, 8);
		put_number(bytes, source->stamp.modified_ns, 8);
		put_number(bytes, source->stamp.changed_ns, 8);
		put_number(bytes, files[source->file], 4);
		put_string(bytes, string_table_get(&index->source_paths, i));
	}
}

void symfs_index_encode(const struct symfs_index *index, struct buffer *bytes)
{
	AUTO_FREE uint32_t *files = xcalloc(index->files.count + 1, sizeof(*files));
	AUTO_FREE uint32_t *sources = xcalloc(index->sources.count + 1, sizeof(*sources));

	put_string(bytes, INDEX_MAGIC);
	put_number(bytes, INDEX_VERSION, 4);
	put_number(bytes, index->last_serial, 8);
	encode_files(index, bytes, files);
	encode_sources(index, bytes, files, sources);
	for (size_t i = 0; i < index->mirrors.count; i++) {
		const struct mirror *mirror = &index->mirrors.items[i];

		if (!files[mirror->file])
			continue;
		put_number(bytes, 'M', 1);
		put_number(bytes, files[mirror->file], 4);
		put_number(bytes, sources[mirror->source], 4);
		put_string(bytes, string_table_get(&index->mirror_paths, i));
	}
	put_number(bytes, 'E', 1);
}

struct error *symfs_index_load(const char *directory, struct buffer *bytes,
			       struct symfs_index *index)
{
	AUTO_FREE char *path = xasprintf("%s/" SYMFS_INDEX, directory);
	AUTO_MAPPING mapping = { 0 };

	TRY(file_map(path, &mapping));
	if (mapping.size > INDEX_MAX_SIZE)
		return error_new("%s is over the limit of %zu bytes", path, INDEX_MAX_SIZE);
	TRY(error_context(symfs_index_decode(mapping, index), "cannot use %s", path));
	if (bytes)
		buffer_append(bytes, mapping.data, mapping.size);
	return NULL;
}

void symfs_index_release(struct symfs_index *index)
{
	vector_release(&index->files);
	vector_release(&index->sources);
	vector_release(&index->mirrors);
	string_table_release(&index->source_paths);
	string_table_release(&index->mirror_paths);
	hash_map_release(&index->twins);
	hash_map_release(&index->namesakes);
	hash_map_release(&index->richest);
	arena_release(&index->origins);
	*index = (struct symfs_index){ 0 };
}
