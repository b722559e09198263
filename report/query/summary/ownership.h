/* Tells the user's own code from the libraries and the kernel below it. */
#pragma once

#include "report/profile/names.h"

enum ownership {
	OWNED_BY_USER,
	/* Code with no source. It counts as a library below the user's code, and else as theirs. */
	OWNED_BY_UNKNOWN,
	OWNED_BY_RUNTIME, /* the kernel, libc, and a language's standard library */
};

bool image_is_libc(const struct image *image);
/* Whether all of an image belongs to the runtime. It goes by the name, and reads no file. */
bool image_is_runtime(const struct image *image);
/* Whether it lies where a distribution or Android installs its own files. */
bool image_is_installed(const struct image *image);

/* For an image that is not the runtime's. `short_name` is the function's, or NULL if it has none.
 * `file` is its source, or NULL. */
enum ownership ownership_of(const struct function *function, const char *short_name,
			    const char *file);

/* Whether a function only carries calls, as a virtual machine's interpreter and stubs do. */
bool is_glue(const char *short_name);
/* Whether a kernel function is one that every sleeping thread is in. */
bool is_scheduler(const char *name);

enum kernel_entry {
	ENTRY_NONE,
	ENTRY_SYSCALL,
	ENTRY_PAGE_FAULT,
	ENTRY_INTERRUPT,
};

/* What a kernel function shows of why the kernel runs. It also gives a system call's name. */
enum kernel_entry kernel_entry_of(const char *name, const char **syscall);
