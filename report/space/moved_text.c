/* Tells code that was moved from generated code that took the place of an unloaded library. */
#include "moved_text.h"

#define HUGE_PAGE_SIZE (2 << 20)

static const struct mapping *code_at(const struct address_space *space, uint64_t runtime_addr)
{
	const struct mapping *mapping = address_space_find(space, runtime_addr);

	return mapping && mapping->is_executable && image_kind(mapping->image) == IMAGE_FILE
		       ? mapping
		       : NULL;
}

/* Unloading is not recorded. A program is never unloaded, but a library may have been. */
static bool replaces_code(const struct address_space *space, const struct mapping *anonymous,
			  const struct image *program, struct mapping *moved)
{
	const struct mapping *code =
		code_at(space, anonymous->start) ?: code_at(space, anonymous->end - 1);

	if (!code)
		return false;
	if (code->image != program) {
		if (anonymous->start < code->start || anonymous->end > code->end ||
		    (anonymous->start | anonymous->end) % HUGE_PAGE_SIZE)
			return false;
		image_presume_moved(code->image);
	}
	*moved = *code;
	return true;
}

/* In a running process, the copy fills a hole in the file's own range. */
static bool fills_hole(const struct address_space *space, const struct mapping *anonymous,
		       struct mapping *moved)
{
	const struct mapping *before = address_space_find(space, anonymous->start - 1);

	if (!anonymous->is_executable || !before || before->end != anonymous->start ||
	    image_kind(before->image) != IMAGE_FILE)
		return false;
	*moved =
		(struct mapping){ anonymous->start, .image = before->image, .is_executable = true };
	uint64_t size =
		image_code_beyond(before->image, before->start_offset, before->is_executable,
				  before->end - before->start, &moved->start_offset);

	moved->end = moved->start + MIN(size, anonymous->end - anonymous->start);
	return size != 0;
}

bool moved_text_find(const struct address_space *space, const struct mapping *anonymous,
		     const struct image *program, bool was_running, struct mapping *moved)
{
	return was_running ? fills_hole(space, anonymous, moved)
			   : replaces_code(space, anonymous, program, moved);
}
