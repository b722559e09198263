/* Finds a skeleton unit's other half, and reads the addresses that its entries refer to. */
#include "split_unit.h"

#include <dwarf.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/cursor.h"
#include "base/text.h"

struct split_unit {
	Dwarf *dwarf;
	Dwarf_Die root;
	const struct debug_file *linked; /* the file with the skeleton */
	struct bytes range_lists;
	Dwarf_Addr base_vaddr;
	uint64_t addresses_offset, ranges_offset; /* the unit's parts of the linked sections */
	Dwarf_Half version;
	uint8_t address_size, offset_size;
};

static Dwarf *open_dwarf(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return NULL;
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Dwarf *dwarf = fd < 0 ? NULL : dwarf_begin(fd, DWARF_C_READ);

	/* The file stays mapped: a large program has more units than a process has descriptors. */
	if (dwarf)
		elf_cntl(dwarf_getelf(dwarf), ELF_C_FDREAD);
	return dwarf;
}

/* Takes `dwarf` over, which may be NULL. */
static bool take_unit(struct split_unit *unit, Dwarf *dwarf, uint64_t wanted_id)
{
	uint8_t type;
	uint64_t id;

	for (Dwarf_CU *each = NULL;
	     dwarf_get_units(dwarf, each, &each, NULL, NULL, NULL, NULL) == 0;) {
		if (dwarf_cu_info(each, &unit->version, &type, &unit->root, NULL, &id,
				  &unit->address_size, &unit->offset_size) == 0 &&
		    type == DW_UT_split_compile && id == wanted_id) {
			unit->dwarf = dwarf;
			unit->range_lists = debug_file_describe(dwarf).split_range_lists;
			return true;
		}
	}
	dwarf_end(dwarf);
	return false;
}

static bool find_file(struct split_unit *unit, Dwarf_Die *skeleton, const char *name, uint64_t id,
		      struct symfs *symfs)
{
	AUTO_FREE string_list paths = { 0 };

	if (!symfs) {
		const char *directory = entry_string(skeleton, DW_AT_comp_dir);
		AUTO_FREE char *path = directory && name[0] != '/'
					       ? xasprintf("%s/%s", directory, name)
					       : xstrdup(name);

		return take_unit(unit, open_dwarf(path), id);
	}
	symfs_find_name(symfs, path_basename(name), &paths);
	vector_for_each (path, &paths)
		if (take_unit(unit, open_dwarf(*path), id))
			return true;
	return false;
}

static void open_package(struct split_sources *sources, const char *path)
{
	struct package *package = package_open(path);

	if (package)
		vector_push(&sources->packages, package);
}

static void open_packages(struct split_sources *sources)
{
	AUTO_FREE string_list paths = { 0 };

	sources->tried_packages = true;
	if (sources->linked_path) {
		const char *path = sources->linked_path;
		size_t length =
			strlen(path) - (text_ends_with(path, ".debug") ? strlen(".debug") : 0);
		AUTO_FREE char *beside = xasprintf("%.*s.dwp", (int)length, path);

		open_package(sources, beside);
	}
	if (sources->symfs)
		symfs_find_ending(sources->symfs, ".dwp", &paths);
	vector_for_each (path, &paths)
		open_package(sources, *path);
}

static bool find_in_packages(struct split_unit *unit, uint64_t id, struct split_sources *sources)
{
	if (!sources->tried_packages)
		open_packages(sources);
	vector_for_each (package, &sources->packages)
		if (take_unit(unit, package_unit_dwarf(*package, id), id))
			return true;
	return false;
}

void split_sources_release(struct split_sources *sources)
{
	vector_for_each (package, &sources->packages)
		package_destroy(*package);
	vector_release(&sources->packages);
}

struct split_unit *split_unit_open(Dwarf_Die *skeleton, const struct debug_file *file,
				   struct split_sources *sources)
{
	const char *name = entry_string(skeleton, DW_AT_dwo_name)
				   ?: entry_string(skeleton, DW_AT_GNU_dwo_name);
	struct split_unit unit = { .linked = file };
	uint8_t type;
	uint64_t id;

	if (!name || dwarf_cu_info(skeleton->cu, NULL, &type, NULL, NULL, &id, NULL, NULL) != 0)
		return NULL;
	/* Before DWARF 5, libdw takes a skeleton that has children for a whole unit. */
	if (type != DW_UT_skeleton)
		id = entry_number(skeleton, DW_AT_GNU_dwo_id);
	if (!find_file(&unit, skeleton, name, id, sources->symfs) &&
	    !find_in_packages(&unit, id, sources)) {
		sources->missing_name = sources->missing_name ?: name;
		return NULL;
	}
	if (dwarf_lowpc(skeleton, &unit.base_vaddr) != 0)
		unit.base_vaddr = 0;
	unit.addresses_offset = entry_number(skeleton, DW_AT_addr_base)
					?: entry_number(skeleton, DW_AT_GNU_addr_base);
	unit.ranges_offset = entry_number(skeleton, DW_AT_GNU_ranges_base);
	return xmemdup(&unit, sizeof(unit));
}

Dwarf_Die split_unit_root(const struct split_unit *unit)
{
	return unit->root;
}

static struct cursor cursor_at(const struct split_unit *unit, struct bytes section, uint64_t offset)
{
	struct cursor cursor = cursor_over(section, unit->linked->big_endian);

	cursor_skip(&cursor, offset);
	return cursor;
}

/* An index that is out of bounds gives 0, like discarded code. */
static uint64_t indexed_address(const struct split_unit *unit, uint64_t index)
{
	struct cursor table = cursor_at(unit, unit->linked->addresses, unit->addresses_offset);

	cursor_array(&table, index, unit->address_size);
	return cursor_word(&table, unit->address_size);
}

/*
 * An index or offset as the entry holds it. libdw would resolve it, and fail for want of the
 * skeleton, so it is given to libdw as the constant that has the same encoding.
 */
static bool unresolved_value(const struct split_unit *unit, Dwarf_Attribute attribute,
			     uint64_t *value)
{
	switch (attribute.form) {
	case DW_FORM_addrx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_rnglistx:
		attribute.form = DW_FORM_udata;
		break;
	case DW_FORM_addrx1:
		attribute.form = DW_FORM_data1;
		break;
	case DW_FORM_addrx2:
		attribute.form = DW_FORM_data2;
		break;
	case DW_FORM_addrx4:
		attribute.form = DW_FORM_data4;
		break;
	case DW_FORM_sec_offset:
		attribute.form = unit->offset_size == 8 ? DW_FORM_data8 : DW_FORM_data4;
		break;
	default:
		return false;
	}
	attribute.code = DW_AT_const_value;
	return dwarf_formudata(&attribute, value) == 0;
}

static void read_address_pairs(const struct split_unit *unit, uint64_t offset, range_list *ranges)
{
	struct cursor list = cursor_at(unit, unit->linked->ranges, unit->ranges_offset + offset);
	uint64_t new_base_mark = unit->address_size == 8 ? UINT64_MAX : UINT32_MAX;
	uint64_t base = unit->base_vaddr;

	while (ranges->count < MAX_RANGES_OF_ENTRY) {
		uint64_t start = cursor_word(&list, unit->address_size);
		uint64_t end = cursor_word(&list, unit->address_size);

		if (list.failed || (!start && !end))
			return;
		if (start == new_base_mark)
			base = end;
		else
			vector_push(ranges, (struct address_range){ base + start, base + end });
	}
}

/* A .dwo file has no relocations, so its lists hold no kind of entry with a plain address. */
static void read_range_list(const struct split_unit *unit, uint64_t offset, range_list *ranges)
{
	struct cursor list = cursor_at(unit, unit->range_lists, offset);
	uint64_t base = unit->base_vaddr;

	while (ranges->count < MAX_RANGES_OF_ENTRY) {
		struct address_range range;

		switch (cursor_u8(&list)) {
		case DW_RLE_base_addressx:
			base = indexed_address(unit, cursor_uleb128(&list));
			continue;
		case DW_RLE_startx_endx:
			range.start = indexed_address(unit, cursor_uleb128(&list));
			range.end = indexed_address(unit, cursor_uleb128(&list));
			break;
		case DW_RLE_startx_length:
			range.start = indexed_address(unit, cursor_uleb128(&list));
			range.end = range.start + cursor_uleb128(&list);
			break;
		case DW_RLE_offset_pair:
			range.start = base + cursor_uleb128(&list);
			range.end = base + cursor_uleb128(&list);
			break;
		default:
			return;
		}
		if (!list.failed)
			vector_push(ranges, range);
	}
}

static uint64_t offset_of_range_list(const struct split_unit *unit, uint64_t index)
{
	uint64_t header_size = unit->offset_size == 8 ? 20 : 12;
	struct cursor offsets = cursor_at(unit, unit->range_lists, header_size);

	cursor_array(&offsets, index, unit->offset_size);
	uint64_t offset = cursor_word(&offsets, unit->offset_size);

	return offsets.failed ? UINT64_MAX : header_size + offset;
}

void split_unit_entry_ranges(const struct split_unit *unit, Dwarf_Die *entry, range_list *ranges)
{
	Dwarf_Attribute attribute;
	uint64_t value;

	if (dwarf_attr(entry, DW_AT_ranges, &attribute) &&
	    unresolved_value(unit, attribute, &value)) {
		if (unit->version < 5)
			read_address_pairs(unit, value, ranges);
		else if (attribute.form == DW_FORM_rnglistx)
			read_range_list(unit, offset_of_range_list(unit, value), ranges);
		else
			read_range_list(unit, value, ranges);
	} else if (dwarf_attr(entry, DW_AT_low_pc, &attribute) &&
		   unresolved_value(unit, attribute, &value)) {
		struct address_range range = { .start = indexed_address(unit, value) };

		if (dwarf_attr(entry, DW_AT_high_pc, &attribute) &&
		    unresolved_value(unit, attribute, &value))
			range.end = indexed_address(unit, value);
		else
			range.end = range.start + entry_number(entry, DW_AT_high_pc);
		vector_push(ranges, range);
	}
}

void split_unit_destroy(struct split_unit *unit)
{
	if (unit)
		dwarf_end(unit->dwarf);
	free(unit);
}
