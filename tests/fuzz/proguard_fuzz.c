#include "../../symfs/symbols/proguard.h"
#include "base/buffer.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct proguard_mapping mapping = { 0 };
	AUTO_BUFFER text = { 0 };

	buffer_append(&text, data, size);
	proguard_restore(&mapping, buffer_string(&text));
	proguard_parse(text.data, &mapping);
	proguard_restore(&mapping, "a.b.c");
	proguard_restore(&mapping, "void a.b.d(int)");
	proguard_release(&mapping);
	return 0;
}
