/* Collects a unit's functions and inlined calls, with the addresses that each covers. */
#include "scope_tree.h"

#include <dwarf.h>

#define MAX_DEPTH 512

struct scope_walk {
	struct scope_tree *tree;
	const struct debug_file *file;
	const struct split_unit *split;
	range_list ranges;
	const char *last_entry;
};

/* Returns the scope's number plus one, or 0 if it is a function that has no code. */
static uint32_t add_scope(struct scope_walk *walk, Dwarf_Die *entry, uint32_t caller_plus_one)
{
	struct scope_tree *tree = walk->tree;

	walk->ranges.count = 0;
	if (walk->split)
		split_unit_entry_ranges(walk->split, entry, &walk->ranges);
	else
		entry_ranges(entry, &walk->ranges);
	debug_file_drop_discarded(walk->file, &walk->ranges);
	if (!walk->ranges.count && !caller_plus_one)
		return 0;
	vector_for_each (range, &walk->ranges)
		range_map_add(&tree->innermost_at, *range, tree->scopes.count);
	vector_push(&tree->scopes,
		    (struct scope){ .entry = *entry, .caller_plus_one = caller_plus_one });
	return (uint32_t)tree->scopes.count;
}

/* Every kind of entry is entered: gcc puts a lambda's code inside its class, inside a function. */
static void walk_children(struct scope_walk *walk, Dwarf_Die *parent, uint32_t scope_plus_one,
			  unsigned int depth)
{
	Dwarf_Die entry;

	if (depth > MAX_DEPTH || dwarf_child(parent, &entry) != 0)
		return;
	do {
		/* Damaged sibling links could lead through the same entries over and over. */
		if ((const char *)entry.addr <= walk->last_entry ||
		    range_map_is_full(&walk->tree->innermost_at))
			return;
		walk->last_entry = entry.addr;

		int tag = dwarf_tag(&entry);
		uint32_t inner = scope_plus_one;

		if (tag == DW_TAG_subprogram)
			inner = add_scope(walk, &entry, 0);
		else if (tag == DW_TAG_inlined_subroutine && scope_plus_one)
			inner = add_scope(walk, &entry, scope_plus_one);
		walk_children(walk, &entry, inner, depth + 1);
	} while (dwarf_siblingof(&entry, &entry) == 0);
}

void scope_tree_read(struct scope_tree *tree, const struct debug_file *file, Dwarf_Die *unit,
		     const struct split_unit *split)
{
	Dwarf_Die root = split ? split_unit_root(split) : *unit;
	struct scope_walk walk = { tree, file, split, .last_entry = root.addr };

	walk_children(&walk, &root, 0, 0);
	vector_release(&walk.ranges);
	range_map_seal(&tree->innermost_at, LAST_RANGE_WINS);
}

static const char *function_name(Dwarf_Die *entry)
{
	static const unsigned int best_first[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name,
						   DW_AT_name };
	const char *name = NULL;
	Dwarf_Attribute found;

	for (size_t i = 0; !name && i < ARRAY_SIZE(best_first); i++)
		name = dwarf_formstring(dwarf_attr_integrate(entry, best_first[i], &found));
	return name;
}

static const struct scope *described_scope(struct scope_tree *tree, uint32_t number)
{
	struct scope *scope = &tree->scopes.items[number];

	if (!scope->described) {
		scope->described = true;
		scope->function = function_name(&scope->entry);
		scope->call_file = dwarf_hasattr(&scope->entry, DW_AT_call_file)
					   ? (uint32_t)entry_number(&scope->entry, DW_AT_call_file)
					   : UINT32_MAX;
		scope->call_line = (uint32_t)entry_number(&scope->entry, DW_AT_call_line);
	}
	return scope;
}

const struct scope *scope_tree_innermost(struct scope_tree *tree, uint64_t image_vaddr)
{
	uint32_t number;

	if (!range_map_find(&tree->innermost_at, image_vaddr, &number))
		return NULL;
	return described_scope(tree, number);
}

const struct scope *scope_tree_caller(struct scope_tree *tree, const struct scope *scope)
{
	return scope->caller_plus_one ? described_scope(tree, scope->caller_plus_one - 1) : NULL;
}

void scope_tree_release(struct scope_tree *tree)
{
	vector_release(&tree->scopes);
	range_map_release(&tree->innermost_at);
}
