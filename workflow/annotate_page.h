/* The screen's page for one function's instructions. */
#pragma once

#include "report/view/screen.h"

/* Fits screen_options.annotate. Its context is the `struct source_files` to quote from. */
void annotate_page_write(void *context, const struct screen_function *function, FILE *stream);
