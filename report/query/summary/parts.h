/* The parts of a summary, in the order in which they are computed. */
#pragma once

#include "attribution.h"
#include "base/hash_map.h"

/* A copy that lives as long as the summary. Equal texts share one pointer. */
static inline const char *summary_keep(struct summary *summary, const char *text)
{
	return string_table_get(&summary->strings, string_table_intern(&summary->strings, text));
}

/* Both sentences are copied. */
void summary_add_alert(struct summary *summary, const char *text, const char *remedy);

/* Adds `period` to the share with this name. `numbers` belongs to the list. */
void share_list_add(share_list *shares, struct hash_map *numbers, const char *name,
		    uint64_t period);
void share_list_sort(share_list *shares);

/*
 * Fills in what ran, for how long, and the threads and libraries. Returns each thread's place among
 * the summary's threads, which the caller frees.
 */
uint32_t *summary_describe_activity(struct summary *summary, const struct selection *selection,
				    const struct filter *filter);

/* Fills in the functions, the calls, and the function to annotate. */
void summary_rank_functions(struct summary *summary, struct names *names,
			    const struct attribution *running);
void summary_rank_waits(struct summary *summary, struct names *names,
			const struct attribution *waiting);

/* Adds an alert for each deadlock. `groups` is what summary_describe_activity gave. */
void summary_add_deadlocks(struct summary *summary, struct names *names, const uint32_t *groups,
			   const struct filter *filter);

/* Fills in the trust, the alerts and the advice. */
void summary_advise(struct summary *summary, struct names *names,
		    const struct selection *selection);
