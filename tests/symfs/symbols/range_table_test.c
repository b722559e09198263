#include "support/unit.h"

#include "../../../symfs/symbols/range_table.h"

#define SPAN 200

TEST(a_table_that_grows_between_searches_finds_each_range_once)
{
	struct range_table table = { 0 };
	AUTO_FREE range_pointers found = { 0 };
	size_t covering[2 * SPAN] = { 0 }, latest[2 * SPAN] = { 0 };
	uint64_t seed = 1;

	for (size_t number = 0; number < 2000; number++) {
		struct symbol symbol = { .name = "code",
					 .image_vaddr = random_next(&seed) % SPAN,
					 .size = 1 + random_next(&seed) % 20 };
		uint64_t address = random_next(&seed) % SPAN;

		range_table_add(&table, symbol, 0);
		for (uint64_t at = symbol.image_vaddr; at < symbol.image_vaddr + symbol.size;
		     at++) {
			covering[at]++;
			latest[at] = number;
		}
		if (random_next(&seed) % 3)
			continue;
		range_table_collect(&table, address, 1, &found);
		assert_int_equal(found.count, covering[address]);
		if (found.count)
			assert_int_equal(range_table_find(&table, address, RANGE_LATEST, 0)->number,
					 latest[address]);
	}
	range_table_release(&table);
}

RUN_TESTS(cmocka_unit_test(a_table_that_grows_between_searches_finds_each_range_once))
