/* A listing as rows for programs: the columns once, and then the rows of each event. */
#pragma once

#include "report/annotate/listing.h"
#include "report/view/table.h"

void listing_table_columns(struct table *table);
void listing_table_rows(struct table *table, const struct listing *listing);
