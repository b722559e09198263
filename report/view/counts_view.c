/* Prints counts: for people with separators and remarks, and for programs as plain numbers. */
#include "report/view/counts_view.h"

#include "base/text.h"

static bool is_in_ns(const struct count_total *total)
{
	return strcmp(total->event.unit, "ns") == 0;
}

static void add_machine_row(struct table *table, const struct count_totals *totals,
			    const struct count_total *total)
{
	struct count_ratio ratio = count_totals_ratio(totals, total);

	table_add_string(table, total->event.name);
	if (total->runs)
		table_add_formatted(table, "%.*Lf", total->scale == 1 ? 0 : 6,
				    total->mean * total->scale);
	else
		table_add_string(table, "");
	table_add_string(table, total->event.unit);
	table_add_percent(table, count_total_counted_percent(total));
	table_add_percent(table, count_total_deviation_percent(total));
	if (ratio.unit)
		table_add_formatted(table, "%.4f", ratio.value);
	else
		table_add_string(table, "");
	table_add_string(table, ratio.unit ?: "");
}

static void print_for_machines(struct table *table, const struct count_totals *totals)
{
	table_add_column(table, "event", "", COLUMN_STRING);
	table_add_column(table, "value", "", COLUMN_NUMBER);
	table_add_column(table, "unit", "", COLUMN_STRING);
	table_add_column(table, "counted", "", COLUMN_NUMBER);
	table_add_column(table, "deviation", "", COLUMN_NUMBER);
	table_add_column(table, "ratio", "", COLUMN_NUMBER);
	table_add_column(table, "ratio_unit", "", COLUMN_STRING);
	vector_for_each (total, &totals->events)
		if (!total->event.is_unasked)
			add_machine_row(table, totals, total);
	table_finish(table);
}

static void add_value(struct table *table, const struct count_total *total)
{
	long double value = total->mean * total->scale / (is_in_ns(total) ? NS_PER_MS : 1);
	AUTO_FREE char *digits =
		xasprintf("%.*Lf", is_in_ns(total) || total->scale != 1 ? 2 : 0, value);
	size_t whole = strcspn(digits, ".");
	AUTO_BUFFER text = { 0 };

	for (size_t i = 0; digits[i]; i++)
		buffer_printf(&text, "%s%c", i && i < whole && (whole - i) % 3 == 0 ? "," : "",
			      digits[i]);
	table_add_string(table, total->runs ? buffer_string(&text) : "not counted");
	table_add_string(table, !total->runs ? "" : is_in_ns(total) ? "ms" : total->event.unit);
}

static void add_ratio(struct table *table, struct count_ratio ratio)
{
	static const char *const prefixes[] = { "", "K", "M", "G" };
	size_t power = 0;

	for (; ratio.unit && *ratio.unit == '/' && ratio.value >= 1000 &&
	       power + 1 < ARRAY_SIZE(prefixes);
	     power++)
		ratio.value /= 1000;
	if (ratio.unit)
		table_add_formatted(table, "%7.3f %s%s", ratio.value, prefixes[power], ratio.unit);
	else
		table_add_string(table, "");
}

static bool has_partial_counts(const struct count_totals *totals)
{
	vector_for_each (total, &totals->events)
		if (total->event.kind == COUNT_OF_EVENT && total->running_ns < total->enabled_ns)
			return true;
	return false;
}

static void print_for_people(FILE *stream, struct table *table, const struct count_totals *totals)
{
	bool is_partial = has_partial_counts(totals);

	table_add_column(table, "value", "Count", COLUMN_NUMBER);
	table_add_column(table, "unit", "", COLUMN_STRING);
	table_add_column(table, "event", "Event", COLUMN_STRING);
	if (totals->runs > 1)
		table_add_column(table, "deviation", "+-", COLUMN_NUMBER);
	if (is_partial)
		table_add_column(table, "counted", "Counted", COLUMN_NUMBER);
	table_add_column(table, "ratio", "Ratio", COLUMN_STRING);
	vector_for_each (total, &totals->events) {
		if (total->event.kind != COUNT_OF_EVENT && !total->runs)
			continue;
		add_value(table, total);
		table_add_string(table, total->event.name);
		if (totals->runs > 1)
			table_add_percent(table, count_total_deviation_percent(total));
		if (is_partial)
			table_add_percent(table, count_total_counted_percent(total));
		add_ratio(table, count_totals_ratio(totals, total));
	}
	table_finish(table);
	if (is_partial)
		fputs("\nAn event below 100% took turns on the counters, and its count is scaled up to an estimate.\nTime on a CPU that lacks the event is not made up for.\n",
		      stream);
}

void counts_view_print(FILE *stream, enum table_format format, const struct count_totals *totals,
		       const char *subject)
{
	AUTO(table) *table = table_create(stream, format);
	AUTO_BUFFER heading = { 0 };

	if (format != TABLE_TEXT) {
		print_for_machines(table, totals);
		return;
	}
	text_append_printable(&heading, subject);
	if (totals->runs > 1)
		buffer_printf(&heading, ", the mean of %" PRIu64 " runs", totals->runs);
	fprintf(stream, "Counts of %s:\n\n", buffer_string(&heading));
	print_for_people(stream, table, totals);
}
