/* The summary's sections. One that has nothing to say adds no line. */
#pragma once

#include "layout.h"

/* Smaller shares are not worth a reader's time. */
#define NOTABLE_PERCENT 1.0

static inline bool is_notable(const struct summary *summary, uint64_t period)
{
	return percent_of(period, summary->whole.period) >= NOTABLE_PERCENT;
}

void write_alerts(struct block *block, const struct summary *summary);
void write_activity(struct block *block, const struct summary *summary);
void write_functions(struct block *block, const struct summary *summary,
		     struct source_files *sources);
void write_paths(struct block *block, const struct summary *summary, size_t max_lines);
void write_waits(struct block *block, const struct summary *summary);
void write_closing(struct block *block, const struct summary *summary,
		   const struct summary_style *style);

bool has_several_processes(const struct summary *summary);
/* A thread's name, after its process's where that tells the reader more. The caller frees it. */
char *thread_group_title(const struct summary *summary, const struct thread_group *group);
