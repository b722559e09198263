/* Finds the DWARF unit for an address, and from it the line and the inlined functions. */
#include "line_index.h"

#include <dwarf.h>

#include "base/arena.h"
#include "base/text.h"
#include "dwarf/line_table.h"
#include "dwarf/scope_tree.h"

struct unit_contents {
	struct line_table lines;
	struct scope_tree scopes;
	struct split_unit *split;
	Dwarf_Files *files;
	size_t file_count;
	const char **paths; /* by file number, each made on first use */
};

struct unit {
	Dwarf_Die entry;
	struct unit_contents *contents; /* NULL until an address needs them */
};

struct line_index {
	struct debug_file file;
	struct split_sources split_sources;
	VECTOR(struct unit) units;
	struct range_map unit_at;
	VECTOR(struct source_frame) frames;
	struct arena storage;
};

/* Strict DWARF 2 cannot describe a unit whose code lies in several sections. */
static void ranges_from_lines(const struct debug_file *file, Dwarf_Die *unit, range_list *ranges)
{
	struct line_table lines = { 0 };

	line_table_read(&lines, file, unit);
	vector_for_each (sequence, &lines.sequences)
		vector_push(ranges, sequence->range);
	line_table_release(&lines);
}

static void add_unit(struct line_index *index, Dwarf_Die *entry)
{
	AUTO_FREE range_list ranges = { 0 };

	entry_ranges(entry, &ranges);
	if (!ranges.count)
		ranges_from_lines(&index->file, entry, &ranges);
	debug_file_drop_discarded(&index->file, &ranges);
	vector_for_each (range, &ranges)
		range_map_add(&index->unit_at, *range, index->units.count);
	vector_push(&index->units, (struct unit){ .entry = *entry });
}

struct line_index *line_index_create(Dwarf *dwarf, const char *path, struct symfs *symfs)
{
	struct line_index *index = xcalloc(1, sizeof(*index));
	Dwarf_CU *unit = NULL;
	Dwarf_Die entry;
	uint8_t type;

	index->file = debug_file_describe(dwarf);
	index->split_sources = (struct split_sources){ .symfs = symfs, .linked_path = path };
	/* .debug_aranges would be quicker, but clang omits it. */
	while (!range_map_is_full(&index->unit_at) &&
	       dwarf_get_units(dwarf, unit, &unit, NULL, &type, &entry, NULL) == 0)
		if (entry.addr && (type == DW_UT_compile || type == DW_UT_skeleton))
			add_unit(index, &entry);
	/* Of the copies of an inline function or a template, the linker keeps the first. */
	range_map_seal(&index->unit_at, FIRST_RANGE_WINS);
	return index;
}

static struct unit_contents *read_unit(struct line_index *index, Dwarf_Die *entry)
{
	struct unit_contents *contents = arena_alloc(&index->storage, sizeof(*contents));

	line_table_read(&contents->lines, &index->file, entry);
	contents->split = split_unit_open(entry, &index->file, &index->split_sources);
	scope_tree_read(&contents->scopes, &index->file, entry, contents->split);
	if (dwarf_getsrcfiles(entry, &contents->files, &contents->file_count) != 0)
		contents->file_count = 0;
	contents->paths = xcalloc(contents->file_count + 1, sizeof(*contents->paths));
	return contents;
}

static const char *full_path(struct line_index *index, struct unit *unit, const char *name)
{
	const char *directory = entry_string(&unit->entry, DW_AT_comp_dir);

	/* "???" is libdw's name for file 0, which before DWARF 5 means none. */
	if (!name || strcmp(name, "???") == 0)
		return NULL;
	if (name[0] == '/' || !directory || !directory[0])
		return name;
	/* libdw has already put the directory before the files that lie in it. */
	const char *rest = text_after(name, directory);

	return rest && rest[0] == '/' ? name
				      : arena_printf(&index->storage, "%s/%s", directory, name);
}

static const char *file_path(struct line_index *index, struct unit *unit, uint32_t number)
{
	struct unit_contents *contents = unit->contents;

	if (number >= contents->file_count)
		return NULL;
	if (!contents->paths[number])
		contents->paths[number] =
			full_path(index, unit, dwarf_filesrc(contents->files, number, NULL, NULL));
	return contents->paths[number];
}

static void collect_frames(struct line_index *index, struct unit *unit, uint64_t image_vaddr)
{
	struct scope_tree *scopes = &unit->contents->scopes;
	const struct line_row *row = line_table_find(&unit->contents->lines, image_vaddr);
	const struct scope *scope = scope_tree_innermost(scopes, image_vaddr);
	struct source_frame frame = { 0 };

	if (row)
		frame = (struct source_frame){ NULL, file_path(index, unit, row->file), row->line };
	if (row && !scope)
		vector_push(&index->frames, frame);
	for (; scope; scope = scope_tree_caller(scopes, scope)) {
		frame.function = scope->function;
		vector_push(&index->frames, frame);
		frame.file = file_path(index, unit, scope->call_file);
		frame.line = scope->call_line;
	}
}

size_t line_index_find(struct line_index *index, uint64_t image_vaddr,
		       const struct source_frame **frames)
{
	uint32_t number;

	index->frames.count = 0;
	if (range_map_find(&index->unit_at, image_vaddr, &number)) {
		struct unit *unit = &index->units.items[number];

		if (!unit->contents)
			unit->contents = read_unit(index, &unit->entry);
		collect_frames(index, unit, image_vaddr);
	}
	*frames = index->frames.items;
	return index->frames.count;
}

const char *line_index_missing_split_unit(const struct line_index *index)
{
	return index->split_sources.missing_name;
}

void line_index_destroy(struct line_index *index)
{
	if (!index)
		return;
	vector_for_each (unit, &index->units) {
		if (!unit->contents)
			continue;
		line_table_release(&unit->contents->lines);
		scope_tree_release(&unit->contents->scopes);
		split_unit_destroy(unit->contents->split);
		free(unit->contents->paths);
	}
	split_sources_release(&index->split_sources);
	vector_release(&index->units);
	range_map_release(&index->unit_at);
	vector_release(&index->frames);
	arena_release(&index->storage);
	free(index);
}
