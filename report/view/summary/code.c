/* The summary's tables of code: the hottest functions, and where threads wait. */
#include "base/text.h"
#include "sections.h"

#define MAX_FUNCTIONS 8
#define LEAST_FUNCTION_PERCENT 0.1
#define MAX_QUOTED 4
#define MAX_WAITS 6
#define NAME_COLUMNS 36
#define WIDE_NAME_COLUMNS 56
#define THREAD_COLUMNS 20
#define FILE_COLUMNS 24
/* A call is named beside a function if it has this part of the function's time. */
#define NOTABLE_CALL_PERCENT 20
/* One line of a large function is no lead. */
#define QUOTED_LINE_PERCENT 10

/* Its source line, or else its library. */
static char *place_text(const struct code_place *place)
{
	if (!place->file)
		return xasprintf("in %s", summary_library_name(place->image));
	const char *file = path_basename(place->file);
	size_t excess = strlen(file) - MIN(strlen(file), FILE_COLUMNS);

	return xasprintf("%s%s:%" PRIu32, excess ? "..." : "", file + excess, place->line);
}

static void quote_line(struct block *block, const struct code_place *place,
		       struct source_files *sources, size_t indent)
{
	const char *line = source_files_line(sources, place->file, place->line);
	const struct image_status *status = image_status(place->image);
	AUTO_FREE char *doubt = source_files_doubt(sources, place->file, place->line,
						   status->debug_path ?: status->code_path);

	if (!line || doubt)
		return;
	AUTO_FREE char *text = xstrdup(line + strspn(line, " \t"));

	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	block_pad(block, indent);
	block_printf(block, "| %s", text);
	block_end_line(block);
}

struct function_columns {
	size_t name, place;
};

static char *hottest_line_text(const struct summary *summary, const struct hot_function *function)
{
	AUTO_FREE char *place = place_text(&function->place);

	return function->place.file
		       ? xasprintf("%s %.1f%%", place,
				   percent_of(function->line_period, summary->whole.period))
		       : TAKE(place);
}

static bool shows_call(const struct hot_function *function)
{
	return function->call.name &&
	       percent_of(function->call.period, function->period) >= NOTABLE_CALL_PERCENT;
}

static void write_function(struct block *block, const struct summary *summary,
			   const struct hot_function *function, struct function_columns widths)
{
	AUTO_FREE char *place = hottest_line_text(summary, function);

	block_put_share(block, function->period, summary->whole.period);
	size_t place_column = block->column + widths.name + 2;

	block_put_name(block, function->place.function, widths.name);
	block_pad(block, place_column);
	block_printf(block, "%s", place);
	if (shows_call(function)) {
		block_pad(block, place_column + widths.place);
		block_printf(block, "  %4.1f%% in ",
			     percent_of(function->call.period, summary->whole.period));
		block_put_name(block, function->call.name, SUMMARY_COLUMNS);
	}
	block_end_line(block);
}

void write_functions(struct block *block, const struct summary *summary,
		     struct source_files *sources)
{
	struct function_columns widths = { 0 };
	size_t count = 0;
	bool has_calls = false;

	vector_for_each (function, &summary->functions) {
		if (count == MAX_FUNCTIONS ||
		    percent_of(function->period, summary->whole.period) < LEAST_FUNCTION_PERCENT)
			break;
		AUTO_FREE char *place = hottest_line_text(summary, function);

		widths.name = MAX(widths.name, text_columns(function->place.function));
		widths.place = MAX(widths.place, text_columns(place));
		has_calls |= shows_call(function);
		count++;
	}
	if (!count)
		return;
	/* Names may take the room that no call needs. */
	widths.name = MIN(widths.name, has_calls ? NAME_COLUMNS : WIDE_NAME_COLUMNS);
	block_printf(block, "Hottest functions%s, and the hottest line of each",
		     summary->calls.count ? ", with the library calls that they make" : "");
	block_end_line(block);
	for (size_t i = 0; i < count; i++) {
		const struct hot_function *function = &summary->functions.items[i];

		write_function(block, summary, function, widths);
		if (i < MAX_QUOTED && function->place.file &&
		    percent_of(function->line_period, function->period) >= QUOTED_LINE_PERCENT)
			quote_line(block, &function->place, sources, strlen("  12.3%    "));
	}
}

static void put_blocking_call(struct block *block, const struct wait *wait)
{
	if (!wait->call && !wait->cause)
		return;
	block_printf(block, " in ");
	block_put_name(block, wait->call ?: wait->cause, NAME_COLUMNS);
	if (wait->call && wait->cause &&
	    block->column + text_columns(wait->cause) < SUMMARY_COLUMNS)
		block_printf(block, " %s", wait->cause);
}

static void write_wait(struct block *block, const struct summary *summary, const struct wait *wait)
{
	AUTO_FREE char *thread = thread_group_title(summary, &summary->threads.items[wait->group]);

	block_printf(block, "%7s %6" PRIu64 "x  ",
		     measure_format(MEASURE_WAITING_TIME, (double)wait->weight.period).text,
		     wait->weight.samples);
	block_put_name(block, thread, THREAD_COLUMNS);
	block_printf(block, wait->is_for_cpu ? ": waiting for a CPU, longest in " : ": ");
	block_put_name(block, wait->place.function, NAME_COLUMNS);
	if (wait->place.file) {
		AUTO_FREE char *place = place_text(&wait->place);

		block_printf(block, " (%s)", place);
	}
	put_blocking_call(block, wait);
	block_end_line(block);
}

void write_waits(struct block *block, const struct summary *summary)
{
	if (!summary->waits.count)
		return;
	block_printf(block, "Waiting: how long, how often and where, the working threads first");
	block_end_line(block);
	for (size_t i = 0; i < MIN(summary->waits.count, MAX_WAITS); i++)
		write_wait(block, summary, &summary->waits.items[i]);
}
