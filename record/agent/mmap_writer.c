/* Finds the file behind each mapping, reads its identity once, and writes the records. */
#include "mmap_writer.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"
#include "perfdata/wire/archive.h"
#include "proc.h"

/* What was last found under one path and inode. */
struct known_file {
	uint64_t stamp; /* changes with the contents; 0 if they could not be read */
	uint32_t version;
	struct build_id build_id;
};

struct located_file {
	const char *path; /* NULL if it is nowhere */
	uint64_t stamp;
	bool was_replaced;
};

enum {
	PLACE_COUNT = 4,
	FIRST_PLACE_BY_NAME = 2,
	VERSION_SHIFT = 48,
};

/* Where the file may be: as the process holds it, which survives deletion, and then by name. */
static const char *place_of(struct arena *paths, const struct mmap_record *map, int place)
{
	const char *path = map->archive_path ?: map->path;
	uint32_t pid = map->origin.pid;

	if (place == 0)
		return arena_printf(paths, "/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64, pid,
				    map->runtime_addr, map->runtime_addr + map->size);
	if (place == 1)
		return arena_printf(paths, "/proc/%" PRIu32 "/exe", pid);
	if (place == 2)
		return arena_printf(paths, "/proc/%" PRIu32 "/root%s", pid, path);
	return path;
}

/* Opening a device can have effects, so only regular files are looked at. */
static bool is_regular(const char *path, struct stat *status)
{
	return stat(path, status) == 0 && S_ISREG(status->st_mode);
}

static bool read_identity(const struct mmap_record *map, const char *path,
			  struct elf_identity *identity)
{
	AUTO_MAPPING file = { 0 };
	AUTO(error) *error = file_map(path, &file);
	struct cursor archive = cursor_over(file, false);

	cursor_skip(&archive, map->member_offset);
	return !error &&
	       elf_identity_read(map->archive_path ? cursor_bytes(&archive, map->member_size)
						   : file,
				 identity);
}

static uint64_t ns_of(struct timespec time)
{
	return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

/* Times in the future say nothing: many devices' clocks start at 1970. */
static bool is_since_mapping(const struct mmap_writer *mmaps, const struct mmap_record *map,
			     struct timespec time)
{
	uint64_t now_ns = clock_ns(CLOCK_REALTIME);
	uint64_t age_ns = monotonic_ns() - map->origin.time_ns;

	return mmaps->times_are_monotonic && map->origin.time_ns && ns_of(time) <= now_ns &&
	       now_ns - ns_of(time) < age_ns;
}

static struct located_file locate(const struct mmap_writer *mmaps, const struct mmap_record *map,
				  struct arena *paths)
{
	struct located_file file = { 0 };
	uint64_t inode = map->file.inode;
	struct stat status;

	for (int place = inode ? 0 : FIRST_PLACE_BY_NAME; place < PLACE_COUNT; place++) {
		const char *path = place_of(paths, map, place);
		bool is_by_name = place >= FIRST_PLACE_BY_NAME;

		if (!is_regular(path, &status))
			continue;
		/* Stacked file systems change the device, and the inode's high bits. */
		if ((inode && (uint32_t)status.st_ino != (uint32_t)inode) ||
		    is_since_mapping(mmaps, map, is_by_name ? status.st_ctim : status.st_mtim)) {
			file.was_replaced |= is_by_name;
		} else if (access(path, R_OK) == 0) {
			uint64_t stamp = hash_pair(ns_of(status.st_mtim), status.st_size);

			return (struct located_file){ path, hash_pair(stamp, status.st_ino) | 1,
						      false };
		}
	}
	file.was_replaced |= text_ends_with(map->path, " (deleted)");
	return file;
}

static void announce(struct mmap_writer *mmaps, const struct mmap_record *map,
		     const struct elf_identity *identity)
{
	struct identity_event event = { .path = map->path, .identity = *identity };

	/* A record has room for the build-id or the key, and the note must match the record. */
	if (!identity->build_id.size)
		event.file = map->file;
	note_identity(&mmaps->records->notes, &event);
	records_add_build_id(mmaps->records, MISC_USER, map->path, &identity->build_id);
}

static uint64_t hash_path(const struct mmap_record *map)
{
	return hash_bytes(map->path, strlen(map->path));
}

static bool is_first_of_build(struct mmap_writer *mmaps, const struct mmap_record *map)
{
	uint64_t build = hash_bytes(&map->build_id, sizeof(map->build_id));

	return !hash_map_get(&mmaps->file_by_key, hash_path(map), build)->number++;
}

/* The kernel has given the build-id; the segments are still to be found. */
static void identify_by_build_id(struct mmap_writer *mmaps, const struct mmap_record *map)
{
	AUTO_ARENA paths = { 0 };
	struct elf_identity identity;
	struct stat status;

	if (!is_first_of_build(mmaps, map))
		return;
	for (int place = 0; place < PLACE_COUNT; place++) {
		const char *path = place_of(&paths, map, place);

		if (is_regular(path, &status) && read_identity(map, path, &identity) &&
		    build_id_equal(&identity.build_id, &map->build_id)) {
			announce(mmaps, map, &identity);
			return;
		}
	}
	announce(mmaps, map, &(struct elf_identity){ .build_id = map->build_id });
}

static void learn_file(struct mmap_writer *mmaps, struct mmap_record *map,
		       const struct located_file *file)
{
	struct elf_identity identity = { 0 };

	if (file->was_replaced) {
		/* No file has this fingerprint, so the one that is there now is not taken for it.
		 */
		identity.fingerprint.size = 8;
		memset(identity.fingerprint.bytes, 0xff, identity.fingerprint.size);
	} else if (!file->path || !read_identity(map, file->path, &identity)) {
		return;
	}
	map->build_id = identity.build_id;
	if (!identity.build_id.size || is_first_of_build(mmaps, map))
		announce(mmaps, map, &identity);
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
	struct located_file file = { .stamp = known->stamp };

	/* Mappings that exist at one moment and share an inode share a file. */
	if (!known->stamp || map->origin.time_ns)
		file = locate(mmaps, map, &paths);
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
	const char *path = path_is_archive(name) ? locate(mmaps, map, paths).path : NULL;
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
				      &(struct contents_event){ map->path, known->build_id, vdso });
			records_add_build_id(mmaps->records, MISC_USER, map->path,
					     &known->build_id);
		}
	}
	map->build_id = known->build_id;
	if (!is_own_kind && !known->build_id.size)
		map->path = is_64_bit ? "[vdso64]" : "[vdso32]";
}

void mmap_writer_add(struct mmap_writer *mmaps, struct mmap_record *map)
{
	bool is_file = map->path[0] == '/' && map->path[1] != '/';
	AUTO_ARENA paths = { 0 };

	if (!(map->protection & PROT_EXEC)) {
		if (mmaps->keeps_read_only_files && is_file && map->protection == PROT_READ)
			mmap_record_put(mmaps->records, map);
		return;
	}
	if (is_file && !map->build_id.size)
		enter_archive(mmaps, map, &paths);
	if (strcmp(map->path, "[vdso]") == 0)
		identify_vdso(mmaps, map);
	else if (is_file && map->build_id.size)
		identify_by_build_id(mmaps, map);
	else if (is_file)
		identify_by_inode(mmaps, map);
	mmap_record_put(mmaps->records, map);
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
}
