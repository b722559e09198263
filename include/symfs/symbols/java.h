/* Which images hold Android's Java and Kotlin code, and which its runtime, ART. */
#pragma once

#include "symfs/symbols/image.h"

/* One method may run in all three forms during one recording. */
enum java_form {
	JAVA_NONE,
	JAVA_INTERPRETED, /* Its "addresses" are places in a dex file. */
	JAVA_JIT,
	JAVA_PRECOMPILED,
};

enum java_form image_java_form(const struct image *image);
bool image_is_java_runtime(const struct image *image);

/* What to do about a recording that cannot name Java methods. */
#define JAVA_REMEDY                                                                                \
	"Record with `adb shell simpleperf record --app PACKAGE -g --duration 10 -o "              \
	"/data/local/tmp/perf.data`, fetch that file with `adb pull`, and give it to -i."
