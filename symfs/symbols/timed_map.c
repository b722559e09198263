/* Takes in the parts of a JIT's map, and notices when an address is first used again. */
#include "private.h"

static bool overlaps_other_name(struct image_set *set, struct timed_map *map,
				const struct symbol *symbol)
{
	range_table_collect(&map->table, symbol->image_vaddr, symbol->size, &set->jits.ranges);
	vector_for_each (range, &set->jits.ranges)
		if (strcmp((*range)->symbol->name, symbol->name) != 0)
			return true;
	return false;
}

static void add_line(struct image_set *set, struct timed_map *map, struct symbol symbol,
		     struct writing_times written)
{
	symbol = *range_table_add(&map->table, symbol, written.by_ns);
	struct hash_entry *load =
		hash_map_get(&map->loads, hash_pair(symbol.image_vaddr, symbol.size),
			     hash_bytes(symbol.name, strlen(symbol.name)));

	if (!load->pointer)
		load->pointer = (void *)jit_load_add(set, symbol);
	vector_push(&map->lines,
		    (struct timed_line){ written.after_ns, set->jits.sampled_ns, load->pointer });
}

void timed_map_add(struct image_set *set, struct timed_map *map, char *text,
		   struct writing_times written)
{
	struct range_table part = { 0 };

	set->jits.part_count++;
	jit_map_parse(text, &part);
	vector_for_each (range, &part.ranges)
		if (range->symbol->size <= UINT32_MAX)
			add_line(set, map, *range->symbol, written);
	vector_for_each (range, &part.ranges) {
		if (!map->has_reuse && overlaps_other_name(set, map, range->symbol)) {
			map->has_reuse = true;
			map->reuse_unseen_until_ns = set->jits.sampled_ns;
		}
	}
	range_table_release(&part);
}

void timed_map_release(struct timed_map *map)
{
	range_table_release(&map->table);
	vector_release(&map->lines);
	hash_map_release(&map->loads);
}
