/* Looks where perf and perf.mk leave their recordings. */
#include "workflow/default_input.h"

#include <unistd.h>

#include "base/log.h"

#define PERF_RECORDING "perf.data"
#define MAKE_RECORDING "perf-out/perf.data"
#define MAKE_SYMFS "perf-out/symfs"

struct default_input default_input_find(void)
{
	if (access(PERF_RECORDING, F_OK) == 0 || access(MAKE_RECORDING, F_OK) != 0)
		return (struct default_input){ PERF_RECORDING, NULL };
	log_note("reading " MAKE_RECORDING);
	return (struct default_input){ MAKE_RECORDING,
				       access(MAKE_SYMFS, F_OK) == 0 ? MAKE_SYMFS : NULL };
}
