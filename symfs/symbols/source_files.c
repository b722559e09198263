/* Finds and reads, on the host, the source files that debug information names. */
#include "symfs/symbols/source_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash_map.h"
#include "base/string_table.h"
#include "base/text.h"

/* One file, however many paths lead to it. */
struct source_text {
	struct buffer contents;
	VECTOR(uint32_t) line_starts;
	const char *problem;
};

struct source_file {
	struct source_file_status status;
	const struct source_text *text; /* NULL if it was not read */
};

struct source_map {
	const char *from, *to; /* without slashes at the end, so the root is "" */
};

struct source_files {
	VECTOR(struct source_map) maps;
	struct string_table paths;
	VECTOR(struct source_file *) by_path;
	struct hash_map texts; /* by device and inode */
	struct arena arena;
};

static const char *copy_directory(struct arena *arena, const char *text, size_t length)
{
	while (length && text[length - 1] == '/')
		length--;
	return arena_strndup(arena, text, length);
}

struct error *source_files_create(const string_list *maps, struct source_files **files)
{
	AUTO(source_files) *created = xcalloc(1, sizeof(*created));

	vector_for_each (map, maps) {
		const char *equals = strchr(*map, '=');

		if (!equals || equals == *map || !equals[1])
			return error_advise(
				error_usage("--source-map takes OLD=NEW, not '%s'", *map),
				"OLD is the directory that was compiled, NEW where it is now.");
		vector_push(&created->maps,
			    (struct source_map){
				    copy_directory(&created->arena, *map, equals - *map),
				    copy_directory(&created->arena, equals + 1, strlen(equals + 1)),
			    });
	}
	*files = TAKE(created);
	return NULL;
}

/* NULL where the map does not apply. */
static const char *apply_map(struct arena *arena, const struct source_map *map, const char *path)
{
	const char *rest = text_after(path, map->from);

	if (rest && (*rest == '/' || !*rest))
		return arena_printf(arena, "%s%s", map->to, rest);
	if (strcmp(map->from, ".") == 0 && *path != '/')
		return arena_printf(arena, "%s/%s", map->to, path);
	return NULL;
}

/* Compilers count LF, CRLF and a lone CR as one line end each, and skip a byte-order mark. */
static void split_lines(struct source_text *text)
{
	char *start = text->contents.data;

	for (char *at = start + (text_starts_with(start, "\xef\xbb\xbf") ? 3 : 0); *at;) {
		char *end = at + strcspn(at, "\r\n");

		vector_push(&text->line_starts, at - start);
		at = end + (text_starts_with(end, "\r\n") ? 2 : *end != '\0');
		*end = '\0';
	}
}

/* Returns the problem, or NULL. */
static const char *read_text(struct arena *arena, const char *path, size_t size,
			     struct source_text *text)
{
	if (size > SOURCE_FILE_MAX_SIZE)
		return arena_printf(arena, "is over the limit of %zu MiB",
				    SOURCE_FILE_MAX_SIZE >> 20);
	/* This includes the files of /proc, which can block or be drained by a read. */
	if (!size)
		return "is empty";
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	AUTO(error) *error = fd < 0 ? error_system(errno, "cannot open %s", path)
				    : fd_read_all(fd, path, size, &text->contents);
	if (error)
		return arena_printf(arena, "cannot be read (%s)",
				    error->errnum ? strerror(error->errnum) : "it is growing");
	if (strlen(text->contents.data) != text->contents.size)
		return "is not text";
	split_lines(text);
	return NULL;
}

static struct source_file look_at(struct source_files *files, const char *path)
{
	struct source_file file = { .status.host_path = path };
	struct stat status;

	/* Merely opening a device can have effects. */
	if (stat(path, &status) != 0) {
		file.status.problem = errno == EACCES ? "may not be read" : "was not found";
		return file;
	}
	if (!S_ISREG(status.st_mode)) {
		file.status.problem = "is not a regular file";
		return file;
	}
	struct hash_entry *entry = hash_map_get(&files->texts, status.st_dev, status.st_ino);
	struct source_text *text = entry->pointer;
	if (!text) {
		entry->pointer = text = arena_alloc(&files->arena, sizeof(*text));
		text->problem = read_text(&files->arena, path, status.st_size, text);
		if (text->problem)
			buffer_release(&text->contents);
	}
	file.text = text->problem ? NULL : text;
	file.status.problem = text->problem;
	file.status.line_count = text->line_starts.count;
	file.status.modified = status.st_mtime;
	return file;
}

static struct source_file search(struct source_files *files, const char *path)
{
	struct source_file first = { 0 };

	for (size_t i = 0; i <= files->maps.count; i++) {
		const char *candidate =
			i < files->maps.count
				? apply_map(&files->arena, &files->maps.items[i], path)
				: path;

		if (!candidate)
			continue;
		struct source_file file = look_at(files, candidate);
		if (file.text)
			return file;
		if (!first.status.host_path)
			first = file;
	}
	return first;
}

static const struct source_file *find_file(struct source_files *files, const char *path)
{
	uint32_t number = string_table_intern(&files->paths, path);

	if (number == files->by_path.count) {
		struct source_file file = search(files, string_table_get(&files->paths, number));

		vector_push(&files->by_path, arena_memdup(&files->arena, &file, sizeof(file)));
	}
	return files->by_path.items[number];
}

const char *source_files_line(struct source_files *files, const char *path, uint32_t line)
{
	const struct source_text *text = find_file(files, path)->text;

	if (!text || !line || line > text->line_starts.count)
		return NULL;
	return text->contents.data + text->line_starts.items[line - 1];
}

const struct source_file_status *source_files_status(struct source_files *files, const char *path)
{
	return &find_file(files, path)->status;
}

char *source_files_doubt(struct source_files *files, const char *path, uint32_t last_line,
			 const char *binary_path)
{
	const struct source_file_status *status = source_files_status(files, path);
	struct stat built;

	if (status->problem)
		return NULL;
	if (status->line_count < last_line)
		return xasprintf("%s ends at line %zu, but the code comes from lines up to %" PRIu32
				 ", so its lines may be the wrong ones.",
				 status->host_path, status->line_count, last_line);
	if (binary_path && stat(binary_path, &built) == 0 && status->modified > built.st_mtime)
		return xasprintf("%s is newer than %s, so its lines may be the wrong ones.",
				 status->host_path, binary_path);
	return NULL;
}

void source_files_destroy(struct source_files *files)
{
	vector_for_each (entry, &files->texts.entries) {
		struct source_text *text = entry->pointer;

		buffer_release(&text->contents);
		vector_release(&text->line_starts);
	}
	hash_map_release(&files->texts);
	vector_release(&files->by_path);
	vector_release(&files->maps);
	string_table_release(&files->paths);
	arena_release(&files->arena);
	free(files);
}
