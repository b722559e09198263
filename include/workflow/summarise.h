/* `perfrig summary`: from a recording to one screen. */
#pragma once

#include "workflow/analysis.h"

struct summarise {
	struct analysis analysis;
	string_list source_maps;
	bool suggests_make;
};

MUST_CHECK struct error *summarise_run(struct summarise *job);
void summarise_release(struct summarise *job);
