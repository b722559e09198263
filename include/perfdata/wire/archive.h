/*
 * Android loads a library straight from its APK, so the kernel reports only the APK and an offset.
 * Recordings call such a library "base.apk!/lib/arm64-v8a/libcodec.so", as Android's own tools do.
 * This finds it for the agent, which has no zip library.
 */
#pragma once

#include "base/common.h"

#define ARCHIVE_SEPARATOR "!/"

/* Goes by the name. */
bool path_is_archive(const char *path);

/* Both borrow the archive's bytes. */
struct archive_member {
	struct bytes name, contents;
};

/* Finds the uncompressed member that holds an offset. Archives of 4 GB or more have none. */
bool archive_find_member(struct bytes archive, uint64_t file_offset, struct archive_member *member);
