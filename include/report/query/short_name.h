/* Names for a screen that has no room for templates. */
#pragma once

#include "base/memory.h"

/*
 * A linked name, demangled and without what only tells its copies apart: template arguments,
 * parameters, ABI tags and the compiler's suffixes. The caller frees it.
 *
 *     std::__cxx11::list<int>::sort<less>(less) [clone .isra.0]    std::list::sort
 *     (anonymous namespace)::load(int)::{lambda(int)#1}::operator()    load::{lambda#1}
 */
NEVER_NULL char *short_function_name(const char *linked_name);

/*
 * The name by which programs call a function of libc, which may be linked under an alias or for one
 * kind of CPU: "__GI___libc_write" is "write", and "__strcmp_avx2" is "strcmp". The caller frees
 * it.
 */
NEVER_NULL char *public_libc_name(const char *name);

/* A runtime's name for its code, with no directories: "JS:f app.js:7". The caller frees it. */
NEVER_NULL char *short_jit_name(const char *name);
