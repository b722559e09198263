/* What a device sends for `stat` and `list`, as far as the printed table. */
#include "fuzz.h"

#include "report/view/counts_view.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(count_totals_release) struct count_totals totals = { 0 };
	struct bytes input = { data, size };
	struct cursor cursor = cursor_over(input, false);
	FILE *nowhere = fopen("/dev/null", "w");

	count_totals_add_run(&totals, input);
	count_totals_add_run(&totals, input);
	count_totals_add_run(&totals, (struct bytes){ data, size / 2 });
	counts_view_print(nowhere, size % 3, &totals, "fuzz");
	fclose(nowhere);
	for (struct offered_event event; offered_event_next(&cursor, &event);)
		if (event.kind >= OFFER_KIND_COUNT)
			abort();
	return 0;
}
