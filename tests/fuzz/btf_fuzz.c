#include <assert.h>

#include "../../record/agent/btf_names.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint32_t type_ids[] = { 0, 1, 2, 3, 5, 8, 13, UINT32_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(type_ids); i++) {
		const char *name = btf_type_name((struct bytes){ data, size }, type_ids[i]);

		assert(!name || strlen(name) <= size);
	}
	return 0;
}
