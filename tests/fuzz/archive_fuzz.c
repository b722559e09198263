#include <assert.h>

#include "fuzz.h"
#include "perfdata/wire/archive.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct archive_member member;

	for (size_t offset = 0; offset < size; offset += size / 16 + 1)
		if (archive_find_member((struct bytes){ data, size }, offset, &member))
			assert(member.contents.data <= data + offset &&
			       data + offset < member.contents.data + member.contents.size &&
			       member.contents.data + member.contents.size <= data + size);
	return 0;
}
