#include "base/memory.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/buffer.h"

enum {
	OWN_MAPPING_SIZE = 4 << 20,
	HEAP_STEP = 16 << 20
};

static void (*exhaustion_handler)(void) = abort;
static char *advised_heap_end; /* NULL unless huge pages are wanted */

void memory_on_exhaustion(void (*handler)(void))
{
	exhaustion_handler = handler;
}

static void *checked(void *memory)
{
	if (memory)
		return memory;
	exhaustion_handler();
	abort();
}

/* Whole pages, so that the mapping stays in one piece and realloc can still move it. */
static void advise_huge_pages(char *start, size_t size)
{
	size_t lead = (uintptr_t)start % getpagesize();

	madvise(start - lead, lead + size, MADV_HUGEPAGE);
}

void memory_prefer_huge_pages(void)
{
#ifdef M_TOP_PAD
	mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_SIZE);
	mallopt(M_TOP_PAD, HEAP_STEP);
	advised_heap_end = sbrk(0);
#endif
}

static void *allocated(void *memory, size_t size)
{
	if (advised_heap_end && size >= OWN_MAPPING_SIZE) {
		advise_huge_pages(checked(memory), malloc_usable_size(memory));
	} else if (advised_heap_end && size >= 1024 && (char *)sbrk(0) != advised_heap_end) {
		char *end = sbrk(0);

		if (end > advised_heap_end)
			advise_huge_pages(advised_heap_end, end - advised_heap_end);
		advised_heap_end = end;
	}
	return checked(memory);
}

void *xmalloc(size_t size)
{
	return allocated(malloc(size ? size : 1), size);
}

void *xcalloc(size_t count, size_t size)
{
	return allocated(count && size ? calloc(count, size) : calloc(1, 1), count * size);
}

void *xrealloc(void *old, size_t size)
{
	return xreallocarray(old, 1, size);
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(count, size, &total))
		return checked(NULL);
	return allocated(realloc(old, total ? total : 1), total);
}

void *xmemdup(const void *data, size_t size)
{
	return size ? memcpy(xmalloc(size), data, size) : xmalloc(0);
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xstrndup(const char *text, size_t max_length)
{
	return checked(strndup(text, max_length));
}

char *xasprintf(const char *format, ...)
{
	struct buffer text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	return buffer_take(&text);
}

void cleanup_free(void *pointer_variable)
{
	free(take_pointer(pointer_variable));
}

void cleanup_close(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}
