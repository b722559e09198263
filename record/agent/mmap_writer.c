/* Reads the identity of the file behind each mapping once, and writes the records. */
#include "mmap_writer.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/text.h"
#include "mapped_file.h"
#include "perfdata/wire/archive.h"
#include "perfdata/wire/mapped_paths.h"
#include "proc.h"

/* What was last found under one path and inode. */
struct known_file {
	uint64_t stamp; /* changes with the contents; 0 if they could not be read */
	uint32_t version;
	struct build_id build_id;
};

enum {
	VERSION_SHIFT = 48,
	/* A process may end before it is looked at, so later ones that map the build are tried. */
	MAX_TRIES_FOR_BUILD = 64,
};

/* `found_path` is NULL if the file is nowhere. */
static void announce(struct mmap_writer *mmaps, const struct mmap_record *map,
		     const struct elf_identity *identity, const char *found_path)
{
	AUTO_ARENA paths = { 0 };
	struct identity_event event = { .path = map->path, .identity = *identity };

	/* A record has room for the build-id or the key, and the note must match the record. */
	if (!identity->build_id.size)
		event.file = map->file;
	if (found_path)
		event.outer_path = mapped_file_outer_path(map, found_path, &paths);
	note_identity(&mmaps->records->notes, &event);
	records_add_build_id(mmaps->records, MISC_USER, map->path, &identity->build_id);
}

static uint64_t hash_path(const struct mmap_record *map)
{
	return hash_bytes(map->path, strlen(map->path));
}

/* How often the file of this build was looked for. It holds until the next call. */
static uint64_t *tries_for_build(struct mmap_writer *mmaps, const struct mmap_record *map)
{
	uint64_t build = hash_bytes(&map->build_id, sizeof(map->build_id));

	return &hash_map_get(&mmaps->file_by_key, hash_path(map), build)->number;
}

/* The kernel has given the build-id; the segments are still to be found. */
static void identify_by_build_id(struct mmap_writer *mmaps, const struct mmap_record *map)
{
	AUTO_ARENA paths = { 0 };
	uint64_t *tries = tries_for_build(mmaps, map);
	struct elf_identity identity;

	if (*tries == MAX_TRIES_FOR_BUILD)
		return;
	const char *path = mapped_file_find_build(map, &paths, &identity);

	if (path)
		announce(mmaps, map, &identity, path);
	else if (!*tries)
		announce(mmaps, map, &(struct elf_identity){ .build_id = map->build_id }, NULL);
	*tries = path ? MAX_TRIES_FOR_BUILD : *tries + 1;
}

static void learn_file(struct mmap_writer *mmaps, struct mmap_record *map,
		       const struct mapped_file *file)
{
	struct elf_identity identity = { 0 };

	if (file->was_replaced) {
		identity.fingerprint = elf_replaced_mark();
	} else if (!file->path || (!mapped_file_read_identity(map, file->path, &identity) &&
				   !path_is_jit_dump(map->path))) {
		return;
	}
	map->build_id = identity.build_id;
	if (identity.build_id.size) {
		uint64_t *tries = tries_for_build(mmaps, map);

		if (*tries == MAX_TRIES_FOR_BUILD)
			return;
		*tries = MAX_TRIES_FOR_BUILD;
	}
	announce(mmaps, map, &identity, file->path);
}

static struct mapped_file find_file(const struct mmap_writer *mmaps, const struct mmap_record *map,
				    struct arena *paths)
{
	/* A jitdump is written after it is mapped, and is the same file for all that. */
	bool is_judged_by_time =
		mmaps->times_are_monotonic && map->origin.time_ns && !path_is_jit_dump(map->path);

	return mapped_file_find(map, is_judged_by_time, paths);
}

static void identify_by_inode(struct mmap_writer *mmaps, struct mmap_record *map)
{
	AUTO_ARENA paths = { 0 };
	struct hash_entry *entry = hash_map_get(&mmaps->file_by_key, hash_path(map),
						hash_bytes(&map->file, sizeof(map->file)));
	bool is_new = !entry->number;

	if (is_new) {
		vector_push(&mmaps->files, (struct known_file){ 0 });
		entry->number = mmaps->files.count;
	}
	struct known_file *known = &mmaps->files.items[entry->number - 1];
	struct mapped_file file = { .stamp = known->stamp };

	/* Mappings that exist at one moment and share an inode share a file. */
	if (!known->stamp || map->origin.time_ns)
		file = find_file(mmaps, map, &paths);
	bool has_changed = !is_new && file.stamp != known->stamp;

	/* A file that is rewritten in place keeps its inode, so the key gains a version. */
	known->version += has_changed;
	map->file.inode ^= (uint64_t)known->version << VERSION_SHIFT;
	if (is_new || has_changed) {
		learn_file(mmaps, map, &file);
		known->stamp = file.stamp;
		known->build_id = map->build_id;
	}
	map->build_id = known->build_id;
}

/* Makes a mapping of an APK one of the library in it, so that the library's own id is recorded. */
static void enter_archive(const struct mmap_writer *mmaps, struct mmap_record *map,
			  struct arena *paths)
{
	const char *mark = text_ends_with(map->path, " (deleted)") ? " (deleted)" : "";
	const char *name = arena_strndup(paths, map->path, strlen(map->path) - strlen(mark));
	const char *path = path_is_archive(name) ? find_file(mmaps, map, paths).path : NULL;
	AUTO_MAPPING archive = { 0 };
	AUTO(error) *error = path ? file_map(path, &archive) : NULL;
	struct archive_member member;

	if (!archive_find_member(archive, map->file_offset, &member) || member.name.size > PATH_MAX)
		return;
	map->archive_path = map->path;
	map->member_offset = member.contents.data - archive.data;
	map->member_size = member.contents.size;
	map->file_offset -= map->member_offset;
	map->path = arena_printf(paths, "%s" ARCHIVE_SEPARATOR "%.*s%s", name,
				 (int)member.name.size, member.name.data, mark);
}

static uint64_t own_vdso_address(void)
{
	AUTO_LINE_READER maps = { 0 };

	line_reader_open(&maps, "/proc/self/maps");
	for (const char *line; (line = line_reader_next(&maps));)
		if (text_ends_with(line, " [vdso]"))
			return strtoull(line, NULL, 16);
	return 0;
}

/* Whatever follows the section headers is padding, up to the size of a page. */
static struct bytes trim_vdso(struct bytes vdso)
{
	enum {
		SECTION_HEADER_SIZE = 64
	};
	size_t size = vdso.size;

	while (size && !vdso.data[size - 1])
		size--;
	return (struct bytes){ vdso.data, vdso.size <= NOTE_MAX_DATA_SIZE
						  ? vdso.size
						  : MIN(vdso.size, size + SECTION_HEADER_SIZE) };
}

static struct bytes read_vdso(const struct mmap_record *map, bool is_own_kind, struct buffer *copy)
{
	enum {
		MAX_VDSO_SIZE = 1 << 20
	};
	AUTO_FREE char *path = xasprintf("/proc/%" PRIu32 "/mem",
					 is_own_kind ? (uint32_t)getpid() : map->origin.pid);
	AUTO_CLOSE int memory = open(path, O_RDONLY | O_CLOEXEC);
	size_t size = MIN(map->size, MAX_VDSO_SIZE);
	ssize_t got = pread(memory, buffer_extend(copy, size), size,
			    (off_t)(is_own_kind ? own_vdso_address() : map->runtime_addr));

	buffer_truncate(copy, MAX(got, 0));
	return trim_vdso(buffer_bytes(copy));
}

/* Processes of the other word size have another vDSO, told apart by its build-id or name. */
static void identify_vdso(struct mmap_writer *mmaps, struct mmap_record *map)
{
	bool is_64_bit = map->runtime_addr > UINT32_MAX;
	bool is_own_kind = is_64_bit == (sizeof(void *) == 8);
	struct known_vdso *known = &mmaps->vdsos[!is_own_kind];
	AUTO_BUFFER copy = { 0 };
	struct elf_identity identity;

	if (!known->was_read) {
		struct bytes vdso = read_vdso(map, is_own_kind, &copy);

		known->was_read = elf_identity_read(vdso, &identity);
		if (known->was_read && vdso.size <= NOTE_MAX_DATA_SIZE &&
		    (is_own_kind || identity.build_id.size)) {
			known->build_id = identity.build_id;
			note_contents(&mmaps->records->notes,
				      &(struct contents_event){ map->path, known->build_id,
								.contents = vdso });
			records_add_build_id(mmaps->records, MISC_USER, map->path,
					     &known->build_id);
		}
	}
	map->build_id = known->build_id;
	if (!is_own_kind && !known->build_id.size)
		map->path = is_64_bit ? "[vdso64]" : "[vdso32]";
}

static void identify_file(struct mmap_writer *mmaps, struct mmap_record *map)
{
	if (map->build_id.size)
		identify_by_build_id(mmaps, map);
	else
		identify_by_inode(mmaps, map);
}

/*
 * A program that moved all its code to huge pages before the recording has no executable mapping
 * of its file left. The part of the file that lies before the hole tells the host whose it is.
 */
static void put_part_before(struct mmap_writer *mmaps, const struct mmap_record *map)
{
	struct mmap_record *before = &mmaps->last_read_only;

	if (before->origin.pid != map->origin.pid ||
	    before->runtime_addr + before->size != map->runtime_addr || !mmaps->last_path.size)
		return;
	before->path = buffer_string(&mmaps->last_path);
	identify_file(mmaps, before);
	mmap_record_put(mmaps->records, before);
}

void mmap_writer_add(struct mmap_writer *mmaps, struct mmap_record *map)
{
	bool is_file = map->path[0] == '/' && map->path[1] != '/';
	AUTO_ARENA paths = { 0 };

	if (!(map->protection & PROT_EXEC)) {
		if (is_file && !map->origin.time_ns && map->protection == PROT_READ) {
			mmaps->last_read_only = *map;
			buffer_truncate(&mmaps->last_path, 0);
			buffer_append_string(&mmaps->last_path, map->path);
		}
		if (mmaps->keeps_read_only_files && is_file && map->protection == PROT_READ)
			mmap_record_put(mmaps->records, map);
		return;
	}
	if (is_file && !map->build_id.size)
		enter_archive(mmaps, map, &paths);
	if (path_is_anonymous(map->path) && !map->origin.time_ns)
		put_part_before(mmaps, map);
	if (strcmp(map->path, "[vdso]") == 0)
		identify_vdso(mmaps, map);
	else if (path_is_anonymous(map->path) || path_is_named_memory(map->path))
		jit_maps_expect(mmaps->jit_maps, map->origin.pid, !map->origin.time_ns);
	if (is_file && !path_is_anonymous(map->path))
		identify_file(mmaps, map);
	mmap_record_put(mmaps->records, map);
}

/* "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH". */
bool mmap_record_parse(char *line, struct mmap_record *map)
{
	map->runtime_addr = strtoull(line, &line, 16);
	map->size = strtoull(line + (*line == '-'), &line, 16) - map->runtime_addr;
	if (strnlen(line, 5) < 5)
		return false;
	map->protection = (line[3] == 'x' ? PROT_EXEC : 0) | (line[1] == 'r' ? PROT_READ : 0) |
			  (line[2] == 'w' ? PROT_WRITE : 0);
	map->flags = line[4] == 's' ? MAP_SHARED : MAP_PRIVATE;
	map->file_offset = strtoull(line + 5, &line, 16);
	map->file.major = strtoul(line, &line, 16);
	map->file.minor = strtoul(line + (*line == ':'), &line, 16);
	map->file.inode = strtoull(line, &line, 10);
	line += strspn(line, " ");
	map->path = *line ? line : "//anon";
	return true;
}

void mmap_record_put(struct records *records, const struct mmap_record *map)
{
	struct field_writer out = fields_native(&records->timed);
	const struct build_id *id = &map->build_id;
	uint16_t misc = map->mode | (id->size ? MISC_MMAP_BUILD_ID : 0) |
			(map->protection & PROT_EXEC ? 0 : MISC_MMAP_DATA);
	size_t start = put_record_start(out, RECORD_MMAP2, misc);

	put_u32(out, map->origin.pid);
	put_u32(out, map->origin.tid);
	put_u64(out, map->runtime_addr);
	put_u64(out, map->size);
	put_u64(out, map->file_offset);
	if (id->size) {
		put_u32(fields_little_endian(out.buffer), id->size);
		buffer_append(out.buffer, id->bytes, sizeof(id->bytes));
	} else {
		put_u32(out, map->file.major);
		put_u32(out, map->file.minor);
		put_u64(out, map->file.inode);
		put_u64(out, 0); /* the inode's generation */
	}
	put_u32(out, map->protection);
	put_u32(out, map->flags);
	put_padded_string(out, map->path);
	records_end(records, start, &map->origin);
}

void mmap_writer_release(struct mmap_writer *mmaps)
{
	hash_map_release(&mmaps->file_by_key);
	vector_release(&mmaps->files);
	buffer_release(&mmaps->last_path);
}
