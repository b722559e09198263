/* `perfrig script`: each sample with its stack. */
#pragma once

#include "report/view/script_view.h"
#include "workflow/analysis.h"

MUST_CHECK struct error *script_print_samples(struct analysis *analysis, enum table_format format,
					      const struct script_style *style);
