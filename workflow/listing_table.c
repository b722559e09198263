/* The columns of `annotate --format tsv` and `json`. */
#include "listing_table.h"

#include "report/annotate/listing_view.h"

void listing_table_columns(struct table *table)
{
	static const struct {
		const char *name;
		enum column_kind kind;
	} columns[] = {
		{ "event", COLUMN_STRING },	  { "overhead", COLUMN_NUMBER },
		{ "share", COLUMN_NUMBER },	  { "samples", COLUMN_NUMBER },
		{ "period", COLUMN_NUMBER },	  { "dso", COLUMN_STRING },
		{ "symbol", COLUMN_STRING },	  { "address", COLUMN_STRING },
		{ "kind", COLUMN_STRING },	  { "bytes", COLUMN_STRING },
		{ "instruction", COLUMN_STRING }, { "own_file", COLUMN_STRING },
		{ "own_line", COLUMN_NUMBER },	  { "inlined", COLUMN_STRING },
		{ "file", COLUMN_STRING },	  { "line", COLUMN_NUMBER },
		{ "source", COLUMN_STRING },
	};

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		table_add_column(table, columns[i].name, columns[i].name, columns[i].kind);
}

static void add_position(struct table *table, struct source_position position)
{
	table_add_string(table, position.file ?: "");
	if (position.file)
		table_add_u64(table, position.line);
	else
		table_add_string(table, "");
}

void listing_table_rows(struct table *table, const struct listing *listing)
{
	static const char *const kinds[] = { [CODE_UNKNOWN] = "code",
					     [CODE_ARM] = "arm",
					     [CODE_THUMB] = "thumb",
					     [CODE_DATA] = "data" };
	AUTO_BUFFER bytes = { 0 };

	vector_for_each (row, &listing->rows) {
		buffer_truncate(&bytes, 0);
		listing_view_bytes(&bytes, row);
		table_add_string(table, listing->event);
		table_add_percent(table, percent_of(row->weight.period, listing->whole.period));
		table_add_percent(table, percent_of(row->weight.period, listing->total.period));
		table_add_u64(table, row->weight.samples);
		table_add_u64(table, row->weight.period);
		table_add_string(table, image_short_name(listing->subject.image));
		table_add_string(table, listing->subject.name);
		table_add_formatted(table, "0x%" PRIx64, row->image_vaddr);
		table_add_string(table, kinds[row->kind]);
		table_add_string(table, buffer_string(&bytes));
		table_add_string(table, row->text);
		add_position(table, row->own);
		table_add_string(table, row->inlined ?: "");
		add_position(table, row->innermost);
		table_add_string(table, listing_source_text(listing, row->innermost) ?: "");
	}
}
