/* Reads just enough of a zip file's directory to tell which member lies at an offset. */
#include "perfdata/wire/archive.h"

#include "base/cursor.h"
#include "base/text.h"

enum {
	MEMBER_MAGIC = 0x04034b50,
	ENTRY_MAGIC = 0x02014b50,
	END_MAGIC = 0x06054b50,
	END_SIZE = 22,
	METHOD_STORED = 0,
};

bool path_is_archive(const char *path)
{
	return text_ends_with(path, ".apk") || text_ends_with(path, ".zip") ||
	       text_ends_with(path, ".jar") || text_ends_with(path, ".aar");
}

static struct cursor cursor_at(struct bytes archive, uint64_t file_offset)
{
	struct cursor cursor = cursor_over(archive, false);

	cursor_skip(&cursor, file_offset);
	return cursor;
}

/* The record that locates the directory is last, but for a comment of up to 64 KB. */
static struct cursor find_directory(struct bytes archive)
{
	for (size_t back = END_SIZE; back <= MIN(archive.size, END_SIZE + UINT16_MAX); back++) {
		struct cursor end = cursor_at(archive, archive.size - back);

		if (cursor_u32(&end) != END_MAGIC)
			continue;
		cursor_skip(&end, 12); /* disks, counts and the directory's size */
		return cursor_at(archive, cursor_u32(&end));
	}
	return (struct cursor){ .failed = true };
}

/* zipalign pads the member's own header, so the directory does not tell where the contents are. */
static struct bytes contents_after(struct bytes archive, uint64_t header_offset, uint64_t size)
{
	struct cursor header = cursor_at(archive, header_offset);
	bool is_header = cursor_u32(&header) == MEMBER_MAGIC;

	cursor_skip(&header, 22); /* what the directory repeats */
	uint32_t name_size = cursor_u16(&header);

	cursor_skip(&header, name_size + cursor_u16(&header));
	return cursor_bytes(&header, is_header ? size : 0);
}

/* A member's name and padding take at most this much. */
#define MAX_HEADER_SIZE (30 + 2 * UINT16_MAX)

bool archive_find_member(struct bytes archive, uint64_t file_offset, struct archive_member *member)
{
	struct cursor entry = find_directory(archive);

	while (cursor_u32(&entry) == ENTRY_MAGIC) {
		cursor_skip(&entry, 6); /* versions and flags */
		uint16_t method = cursor_u16(&entry);

		cursor_skip(&entry, 12); /* time, checksum and packed size */
		uint64_t size = cursor_u32(&entry);
		uint16_t name_size = cursor_u16(&entry);
		uint32_t extra_size = cursor_u16(&entry);

		extra_size += cursor_u16(&entry); /* the comment */
		cursor_skip(&entry, 8);		  /* disk and attributes */
		uint64_t header_offset = cursor_u32(&entry);

		member->name = cursor_bytes(&entry, name_size);
		cursor_skip(&entry, extra_size);
		/* Most members are ruled out here, without reading their pages from the flash. */
		if (entry.failed || method != METHOD_STORED ||
		    file_offset - header_offset >= size + MAX_HEADER_SIZE)
			continue;
		member->contents = contents_after(archive, header_offset, size);
		if (file_offset - (uint64_t)(member->contents.data - archive.data) <
		    member->contents.size)
			return true;
	}
	return false;
}
