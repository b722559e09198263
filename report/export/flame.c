#include "flame.h"

#include <math.h>

#include "flame_layout.h"
#include "flame_text.h"

/* In pixels. */
enum {
	PAGE_WIDTH = 1200,
	MARGIN = 16,
	GRAPH_WIDTH = PAGE_WIDTH - 2 * MARGIN,
	HEADER_HEIGHT = 66,
	HEADING_HEIGHT = 30,
	LEGEND_HEIGHT = 44,
	ROW_HEIGHT = 18,
	BASELINE = 13,
	LABEL_INDENT = 4,
	SWATCH_SIZE = 12,
};

/* That of an 11-pixel monospace font, rounded up. */
#define COLUMN_WIDTH 6.7
#define MIN_LABEL_COLUMNS 3
#define TITLE_COLUMNS 110
#define SUBTITLE_COLUMNS 170
#define TOOLTIP_NAME_COLUMNS 240
#define TOOLTIP_LINE_COLUMNS 100

static const struct flame_colour cut_colour = { 244, 164, 176 };

static const char definitions[] =
	"<style>\n"
	"text{font:11px 'DejaVu Sans Mono',Menlo,Consolas,monospace;fill:#1c2027;"
	"pointer-events:none}\n"
	".page{fill:#fff}\n"
	".title{font:600 18px system-ui,sans-serif}\n"
	".heading{font:600 13px system-ui,sans-serif}\n"
	".note{font:12px system-ui,sans-serif;fill:#59616e}\n"
	".guessed{fill:url(#hatch)}\n"
	".cut{fill:none;stroke:#a3203c;stroke-dasharray:3 2}\n"
	"g:hover>rect{stroke:#1c2027}\n"
	"@media (prefers-color-scheme:dark){.page{fill:#15181d}.title,.heading{fill:#e8eaee}"
	".note{fill:#a2a9b5}}\n"
	"</style>\n"
	"<defs><pattern id=\"hatch\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\" "
	"patternTransform=\"rotate(45)\"><rect width=\"3\" height=\"6\" fill=\"#fff\" "
	"fill-opacity=\".6\"/></pattern></defs>\n";

struct painter {
	FILE *stream;
	bool has_guessed, has_cut;
};

struct area {
	double left, width;
	int top, height;
};

struct flame_colour flame_blend(struct flame_colour from, struct flame_colour to, double part)
{
	return (struct flame_colour){ lround(from.red + (to.red - from.red) * part),
				      lround(from.green + (to.green - from.green) * part),
				      lround(from.blue + (to.blue - from.blue) * part) };
}

static void open_rectangle(FILE *stream, struct area area)
{
	fprintf(stream, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"2\"",
		area.left, area.top, area.width, area.height);
}

static void paint(FILE *stream, struct area area, const struct flame_look *look)
{
	struct flame_colour colour = look->is_cut ? cut_colour : look->colour;

	open_rectangle(stream, area);
	fprintf(stream, " fill=\"#%02x%02x%02x\"/>", colour.red, colour.green, colour.blue);
	if (look->is_guessed || look->is_cut) {
		open_rectangle(stream, area);
		fprintf(stream, " class=\"%s\"/>", look->is_cut ? "cut" : "guessed");
	}
}

static void write_line(FILE *stream, const char *class, double left, int baseline, const char *text,
		       size_t columns)
{
	fprintf(stream, "<text class=\"%s\" x=\"%.1f\" y=\"%d\">", class, left, baseline);
	flame_write_text(stream, text, columns);
	fputs("</text>\n", stream);
}

static void write_tooltip(FILE *stream, const char *name, struct flame_look *look)
{
	fputs("<title>", stream);
	flame_write_name(stream, name, TOOLTIP_NAME_COLUMNS);
	if (look->is_guessed)
		fputs(" (guessed)", stream);
	for (char *rest = look->details.data, *line; (line = strsep(&rest, "\n"));) {
		fputc('\n', stream);
		flame_write_text(stream, line, TOOLTIP_LINE_COLUMNS);
	}
	fputs("</title>", stream);
}

static void draw_box(struct painter *painter, const struct flame_panel *panel,
		     const struct flame_box *box, int bottom)
{
	struct area area = { MARGIN + box->left, box->width - MIN(1, box->width / 4),
			     bottom - (int)(box->row + 1) * ROW_HEIGHT, ROW_HEIGHT - 1 };
	struct flame_look look = { .colour = FLAME_GREY };
	double columns = (area.width - 1.5 * LABEL_INDENT) / COLUMN_WIDTH;
	AUTO_FREE char *others = box->hidden ? xasprintf("[%" PRIu32 " more]", box->hidden) : NULL;
	const char *name = others ?: panel->name(panel->context, box->node);

	if (others)
		buffer_append_string(&look.details, box->row + 1 < FLAME_MAX_ROWS
							    ? "too narrow to draw"
							    : "too deep to draw");
	else
		panel->describe(panel->context, box->node, &look);
	painter->has_guessed |= look.is_guessed;
	painter->has_cut |= look.is_cut;
	fputs(others ? "<g opacity=\".55\">" : "<g>", painter->stream);
	write_tooltip(painter->stream, name, &look);
	paint(painter->stream, area, &look);
	if (columns >= MIN_LABEL_COLUMNS) {
		fprintf(painter->stream, "<text x=\"%.1f\" y=\"%d\">", area.left + LABEL_INDENT,
			area.top + BASELINE);
		flame_write_name(painter->stream, name, (size_t)columns);
		fputs("</text>", painter->stream);
	}
	fputs("</g>\n", painter->stream);
	buffer_release(&look.details);
}

/* Returns where the next one goes. */
static double draw_key(FILE *stream, double left, int top, const char *meaning,
		       struct flame_look look)
{
	double text_left = left + SWATCH_SIZE + LABEL_INDENT + 2;

	paint(stream, (struct area){ left, SWATCH_SIZE, top, SWATCH_SIZE }, &look);
	write_line(stream, "note", text_left, top + SWATCH_SIZE - 2, meaning, SUBTITLE_COLUMNS);
	return text_left + (double)strlen(meaning) * COLUMN_WIDTH + MARGIN;
}

static void draw_legend(const struct painter *painter, const struct flame_page *page, int top)
{
	double left = MARGIN;

	for (size_t i = 0; i < page->legend_count; i++)
		left = draw_key(painter->stream, left, top, page->legend[i].meaning,
				(struct flame_look){ .colour = page->legend[i].colour });
	if (painter->has_guessed)
		left = draw_key(painter->stream, left, top, "guessed from the stack",
				(struct flame_look){ { 150, 156, 166 }, .is_guessed = true });
	if (painter->has_cut)
		draw_key(painter->stream, left, top, "callers are missing",
			 (struct flame_look){ .is_cut = true });
}

static int panel_height(const struct flame_panel *panel, const struct flame_layout *layout)
{
	return (panel->heading ? HEADING_HEIGHT : 0) + (int)MAX(layout->rows, 1) * ROW_HEIGHT;
}

void flame_draw(FILE *stream, const struct flame_page *page)
{
	AUTO_FREE struct flame_layout *layouts = xcalloc(page->panel_count, sizeof(*layouts));
	struct painter painter = { .stream = stream };
	int height = HEADER_HEIGHT + LEGEND_HEIGHT, top = HEADER_HEIGHT;

	for (size_t i = 0; i < page->panel_count; i++) {
		layouts[i] = flame_lay_out(&page->panels[i], GRAPH_WIDTH * page->panels[i].width);
		height += panel_height(&page->panels[i], &layouts[i]);
	}
	fprintf(stream,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
		"viewBox=\"0 0 %d %d\">\n%s<rect class=\"page\" width=\"100%%\" height=\"100%%\"/>\n",
		PAGE_WIDTH, height, PAGE_WIDTH, height, definitions);
	write_line(stream, "title", MARGIN, 30, page->title, TITLE_COLUMNS);
	write_line(stream, "note", MARGIN, 50, page->subtitle, SUBTITLE_COLUMNS);
	for (size_t i = 0; i < page->panel_count; i++) {
		const struct flame_panel *panel = &page->panels[i];

		if (panel->heading)
			write_line(stream, "heading", MARGIN, top + HEADING_HEIGHT - 8,
				   panel->heading, SUBTITLE_COLUMNS);
		top += panel_height(panel, &layouts[i]);
		if (!layouts[i].rows)
			write_line(stream, "note", MARGIN, top - ROW_HEIGHT + BASELINE,
				   "There are no samples.", SUBTITLE_COLUMNS);
		vector_for_each (box, &layouts[i].boxes)
			draw_box(&painter, panel, box, top);
		vector_release(&layouts[i].boxes);
	}
	draw_legend(&painter, page, top + MARGIN);
	fputs("</svg>\n", stream);
}
