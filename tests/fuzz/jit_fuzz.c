#include <assert.h>

#include "../../symfs/symbols/jit_files.h"
#include "base/buffer.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct jit_dump dump = { 0 };
	AUTO_BUFFER text = { 0 };
	struct range_table map = { 0 };

	jit_dump_parse((struct bytes){ data, size }, &dump);
	buffer_append(&text, data, size);
	jit_map_parse(text.data, &map);
	range_table_symbol(&dump.code, 0);
	range_table_symbol(&map, 0);
	vector_for_each (range, &dump.code.ranges) {
		uint64_t offset =
			jit_dump_offset(&dump, range->start, RANGE_LATEST, range->time_ns);

		assert(range->start == range->end || (offset & JIT_LOAD_BIT));
	}
	vector_for_each (range, &map.ranges)
		assert(range->start == range->end ||
		       range_table_find(&map, range->end - 1, RANGE_LATEST, 0));
	range_table_release(&map);
	jit_dump_release(&dump);
	return 0;
}
