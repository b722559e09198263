/* The loop of `top`: it joins a recording session to a profile, and shows that again and again. */
#pragma once

#include "record/session/session.h"
#include "report/profile/live_profile.h"
#include "report/view/live_view.h"

struct live_table_options {
	struct profile_options loading;
	struct overhead_query query;
	struct overhead_style style;
	double delay_seconds;
	bool starts_afresh; /* A table forgets the samples of the last, instead of fading them. */
	bool is_plain;	    /* Tables follow one another, in place of the screen. */
};

/* On a kernel without perf events, it shows CPU use by process instead. */
MUST_CHECK struct error *top_run(const struct device_options *device_options,
				 const struct session_options *recording,
				 const struct live_table_options *table);
