/* Flattens overlapping address ranges into a sorted list for searching. */
#include "range_map.h"

#define MAX_RANGES (1U << 24)

bool range_map_is_full(const struct range_map *map)
{
	return map->claims.count >= MAX_RANGES;
}

void range_map_add(struct range_map *map, struct address_range range, size_t value)
{
	if (range.start < range.end && !range_map_is_full(map))
		vector_push(&map->claims, (struct range_claim){ range, (uint32_t)value });
}

static int compare_pieces(const void *a, const void *b)
{
	return COMPARE(((const struct range_piece *)a)->start,
		       ((const struct range_piece *)b)->start);
}

static void cut_at_every_bound(struct range_map *map)
{
	size_t kept = 0;

	vector_for_each (claim, &map->claims) {
		vector_push(&map->pieces, (struct range_piece){ .start = claim->range.start });
		vector_push(&map->pieces, (struct range_piece){ .start = claim->range.end });
	}
	vector_sort(&map->pieces, compare_pieces);
	vector_for_each (piece, &map->pieces)
		if (!kept || map->pieces.items[kept - 1].start != piece->start)
			map->pieces.items[kept++] = *piece;
	map->pieces.count = kept;
}

static size_t pieces_up_to(const struct range_map *map, uint64_t address)
{
	return sorted_upper_bound(map->pieces.items, map->pieces.count, start, address);
}

/* `taken` says how many pieces to skip from each. Paths are shortened as they are followed. */
static size_t next_free_piece(uint32_t *taken, size_t at)
{
	while (taken[at]) {
		taken[at] += taken[at + taken[at]];
		at += taken[at];
	}
	return at;
}

void range_map_seal(struct range_map *map, enum range_winner winner)
{
	size_t count = map->claims.count;

	cut_at_every_bound(map);
	AUTO_FREE uint32_t *taken = xcalloc(map->pieces.count + 1, sizeof(*taken));

	for (size_t i = 0; i < count; i++) {
		struct range_claim claim =
			map->claims.items[winner == FIRST_RANGE_WINS ? i : count - 1 - i];

		for (size_t at = next_free_piece(taken, pieces_up_to(map, claim.range.start) - 1);
		     map->pieces.items[at].start < claim.range.end;
		     at = next_free_piece(taken, at)) {
			map->pieces.items[at].value_plus_one = claim.value + 1;
			taken[at] = 1;
		}
	}
	vector_release(&map->claims);
}

bool range_map_find(const struct range_map *map, uint64_t address, uint32_t *value)
{
	size_t after = pieces_up_to(map, address);

	if (!after || !map->pieces.items[after - 1].value_plus_one)
		return false;
	*value = map->pieces.items[after - 1].value_plus_one - 1;
	return true;
}

void range_map_release(struct range_map *map)
{
	vector_release(&map->claims);
	vector_release(&map->pieces);
}
