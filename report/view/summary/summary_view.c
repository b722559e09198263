/* Puts the sections on one screen. The hot paths get the lines that the others leave. */
#include "sections.h"

void summary_view_print(FILE *stream, const struct summary *summary,
			const struct summary_style *style)
{
	AUTO_BLOCK opening = { 0 };
	AUTO_BLOCK functions = { 0 };
	AUTO_BLOCK paths = { 0 };
	AUTO_BLOCK waits = { 0 };
	AUTO_BLOCK closing = { 0 };

	write_alerts(&opening, summary);
	write_activity(&opening, summary);
	write_functions(&functions, summary, style->sources);
	write_waits(&waits, summary);
	write_closing(&closing, summary, style);
	size_t taken = opening.line_count + block_height(&functions) + block_height(&waits) +
		       block_height(&closing) + 1;

	write_paths(&paths, summary, SUMMARY_LINES - MIN(taken, SUMMARY_LINES));
	fputs(buffer_string(&opening.text), stream);
	block_print_apart(stream, &functions);
	block_print_apart(stream, &paths);
	block_print_apart(stream, &waits);
	block_print_apart(stream, &closing);
}
