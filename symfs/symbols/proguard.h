/* The mapping.txt of ProGuard or R8, which tells what shortened Java names were called. */
#pragma once

#include "base/error.h"
#include "base/string_table.h"

/* All zeros is an empty mapping. */
struct proguard_mapping {
	struct string_table short_names; /* "a.b" for a class, and "a.b c" for its method */
	string_list originals;		 /* by the number of the short name */
	struct arena storage;
};

/* Changes the text. Lines that are neither a class nor a method are skipped. */
void proguard_parse(char *text, struct proguard_mapping *mapping);
MUST_CHECK struct error *proguard_read(const char *path, struct proguard_mapping *mapping);

/*
 * Turns "a.b.c" into "com.example.Cache.load". Methods that differ in their parameters may share a
 * short name, and then all are given: "com.example.Cache.load|store". Returns NULL if the class is
 * not in the mapping. The name lives as long as the mapping.
 */
const char *proguard_restore(struct proguard_mapping *mapping, const char *method);

void proguard_release(struct proguard_mapping *mapping);
