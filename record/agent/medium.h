/* Whether what is written to a place outlasts a reboot. */
#pragma once

#include "perfdata/wire/stored.h"

enum store_medium medium_of(const char *path);
/* FAT gives every file the owner and mode of its mount. */
bool medium_has_owners(const char *path);
