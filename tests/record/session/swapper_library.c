/* Built twice for swapper.c, as two libraries that differ only in this function's NAME. */
#include <stddef.h>

#ifndef NAME
#define NAME runs
#endif

/* Writes to each page, and then spins. */
void NAME(volatile char *pages, size_t page_count, long spins);

void NAME(volatile char *pages, size_t page_count, long spins)
{
	for (size_t i = 0; i < page_count; i++)
		pages[i * 4096] = 1;
	for (volatile long i = 0; i < spins; i++)
		;
}
