/* Explains what the kernel refuses, with a remedy that suits this device. */
#pragma once

#include "base/error.h"

/* `paranoid` is always the level that would allow what is wanted to an ordinary user. */

/* Explains `errnum` from perf_event_open. */
NEVER_NULL struct error *permissions_explain(int errnum, const char *what, int paranoid);
/* Says that a recording goes on without something. */
void permissions_note(const char *what_is_missing, int paranoid);
void permissions_warn_of_hidden_addresses(void);
/* How to run the agent as root. The caller frees it. */
NEVER_NULL char *permissions_root_remedy(void);

/* Prints KEY=VALUE lines, from which `doctor` works out the same remedies. */
void permissions_print(void);
