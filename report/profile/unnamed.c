/* Spells the labels of code that has no name. */
#include "report/profile/unnamed.h"

/* A stripped program has tens of thousands of these, and printf would show. */
char *unnamed_address_label(struct arena *storage, uint64_t offset)
{
	char *text = arena_strdup(storage, "0x0000000000000000");

	for (char *digit = text + strlen(text); offset; offset >>= 4)
		*--digit = "0123456789abcdef"[offset & 15];
	return text;
}

char *unnamed_library_label(struct arena *storage, const char *library)
{
	return arena_printf(storage, library[0] == '[' ? "%s" : "[%s]", library);
}
