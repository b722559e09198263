/* Allocation that cannot fail, and scope-based cleanup. */
#pragma once

#include <stdlib.h>

#include "base/common.h"

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

/*
 * Parsers check every size against their input before they allocate, so running out of memory is
 * never a property of the input. It calls this handler, which must not return (default: abort).
 */
void memory_on_exhaustion(void (*handler)(void));

/* For a single thread that fills large tables: spares it thousands of faults and TLB misses. */
void memory_prefer_huge_pages(void);

NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
/* For libiberty, which would otherwise bring a second xmalloc into the link. */
NEVER_NULL void *xrealloc(void *old, size_t size);
NEVER_NULL void *xreallocarray(void *old, size_t count, size_t size);
NEVER_NULL void *xmemdup(const void *data, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xstrndup(const char *text, size_t max_length);
NEVER_NULL char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);

void cleanup_free(void *pointer_variable);
void cleanup_close(const int *fd);

#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(cleanup_free)
#define AUTO_CLOSE CLEANUP(cleanup_close)

/* After DEFINE_AUTO(image_set), `AUTO(image_set) *images = NULL;` calls image_set_destroy. */
#define DEFINE_AUTO(type)                                                                          \
	static inline UNUSED void type##_cleanup(struct type **object)                             \
	{                                                                                          \
		if (*object)                                                                       \
			type##_destroy(*object);                                                   \
	}
#define AUTO(type) UNUSED CLEANUP(type##_cleanup) struct type

/* Moves a pointer out of a variable, so that its cleanup does nothing. */
#define TAKE(variable) ((__typeof__(variable))take_pointer(&(variable)))
static inline void *take_pointer(void *pointer_variable)
{
	void *taken, *nothing = NULL;

	memcpy(&taken, pointer_variable, sizeof(taken));
	memcpy(pointer_variable, &nothing, sizeof(nothing));
	return taken;
}

static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}
