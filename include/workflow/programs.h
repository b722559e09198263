/* The user's own programs and libraries, on their way to a device and into a recording. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "record/device/device.h"

/* Writes the text of recording_info.programs. Files that no process can map are left out. */
MUST_CHECK struct error *programs_describe(const string_list *paths, struct buffer *text);
