/* Opens the device for `top`, and lets the symfs pull from it. */
#include "../symfs/serve.h"
#include "private.h"
#include "symfs/store/fetch.h"
#include "workflow/top/cpu_table.h"

struct error *top_run(const struct device_options *device_options,
		      const struct session_options *recording, struct live_table_options *table)
{
	struct image_sources *sources = &table->loading.sources;
	AUTO(device) *device = NULL;

	TRY(device_open(device_options, &device));
	AUTO_SYMFS_FETCHER fetcher = { .directory = sources->symfs,
				       .puller = { symfs_pull_from_device, device } };
	/* What the host lacks is pulled into the symfs, if it is perfrig's to write in. */
	AUTO(error) *refusal = sources->symfs ? symfs_check_ours(sources->symfs) : NULL;
	if (sources->symfs && !refusal) {
		sources->fetch = symfs_fetch;
		sources->fetch_context = &fetcher;
	}
	return cpu_table_stand_in(live_table_run(device, recording, table), device, recording);
}
