#include "report/view/table.h"

#include <yajl/yajl_gen.h>

#include "base/arena.h"
#include "base/text.h"

const char *const table_format_names[] = { "text", "tsv", "json", NULL };

struct column {
	const char *name, *title;
	enum column_kind kind;
	size_t width;
};

struct text_cell {
	const char *text;
	size_t width;
};

struct table {
	FILE *stream;
	enum table_format format;
	VECTOR(struct column) columns;
	size_t next_column;
	bool has_begun;
	struct buffer scratch;
	yajl_gen json;
	VECTOR(struct text_cell) text_cells;
	struct arena text_storage;
};

struct table *table_create(FILE *stream, enum table_format format)
{
	struct table *table = xcalloc(1, sizeof(*table));

	table->stream = stream;
	table->format = format;
	if (format == TABLE_JSON) {
		table->json = yajl_gen_alloc(NULL);
		yajl_gen_config(table->json, yajl_gen_print_callback, text_write_json, stream);
	}
	return table;
}

void table_add_column(struct table *table, const char *name, const char *title,
		      enum column_kind kind)
{
	vector_push(&table->columns, (struct column){ name, title, kind, 0 });
}

static void keep_text_cell(struct table *table, struct column *column, const char *text)
{
	size_t width = text_append_printable(&table->scratch, text);

	column->width = MAX(column->width, width);
	vector_push(&table->text_cells,
		    (struct text_cell){
			    arena_strdup(&table->text_storage, buffer_string(&table->scratch)),
			    width });
}

static void write_tsv_cell(struct table *table, const struct column *column, const char *text)
{
	static const char special[] = "\t\n\\";

	while (*text) {
		size_t plain = strcspn(text, special);

		if (plain && text[plain]) {
			AUTO_FREE char *part = xstrndup(text, plain);

			text_append_printable(&table->scratch, part);
		} else if (plain) {
			text_append_printable(&table->scratch, text);
		} else {
			buffer_printf(&table->scratch, "\\%c",
				      "tn\\"[strchr(special, *text) - special]);
		}
		text += MAX(plain, 1);
	}
	buffer_append_string(&table->scratch, column == vector_last(&table->columns) ? "\n" : "\t");
	fputs(buffer_string(&table->scratch), table->stream);
}

static void write_json_cell(struct table *table, const struct column *column, const char *text)
{
	if (column == table->columns.items)
		yajl_gen_map_open(table->json);
	yajl_gen_string(table->json, (const unsigned char *)column->name, strlen(column->name));
	if (column->kind == COLUMN_STRING) {
		text_append_utf8(&table->scratch, text);
		yajl_gen_string(table->json, buffer_bytes(&table->scratch).data,
				table->scratch.size);
	} else if (*text) {
		yajl_gen_number(table->json, text, strlen(text));
	} else {
		yajl_gen_null(table->json);
	}
	if (column == vector_last(&table->columns)) {
		yajl_gen_map_close(table->json);
		fputc('\n', table->stream);
	}
}

static void add_cell(struct table *table, const char *text)
{
	struct column *column = &table->columns.items[table->next_column];

	table->next_column = (table->next_column + 1) % table->columns.count;
	buffer_truncate(&table->scratch, 0);
	if (table->format == TABLE_TEXT)
		keep_text_cell(table, column, text);
	else if (table->format == TABLE_TSV)
		write_tsv_cell(table, column, text);
	else
		write_json_cell(table, column, text);
}

static void begin(struct table *table)
{
	if (table->has_begun)
		return;
	table->has_begun = true;
	if (table->format == TABLE_JSON)
		yajl_gen_array_open(table->json);
	else
		vector_for_each (column, &table->columns)
			add_cell(table, table->format == TABLE_TEXT ? column->title : column->name);
}

void table_add_string(struct table *table, const char *text)
{
	begin(table);
	add_cell(table, text);
}

void table_add_formatted(struct table *table, const char *format, ...)
{
	AUTO_BUFFER text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	table_add_string(table, buffer_string(&text));
}

void table_add_u64(struct table *table, uint64_t number)
{
	table_add_formatted(table, "%" PRIu64, number);
}

void table_add_percent(struct table *table, double percent)
{
	table_add_formatted(table, table->format == TABLE_TEXT ? "%.2f%%" : "%.4f", percent);
}

static void write_text(const struct table *table)
{
	for (size_t i = 0; i < table->text_cells.count; i++) {
		const struct column *column = &table->columns.items[i % table->columns.count];
		const struct text_cell *cell = &table->text_cells.items[i];
		bool is_last = column == vector_last(&table->columns);
		int padding = (int)(column->width - cell->width);

		if (column->kind == COLUMN_NUMBER)
			fprintf(table->stream, "%*s%s", padding, "", cell->text);
		else
			fprintf(table->stream, "%s%*s", cell->text, is_last ? 0 : padding, "");
		fputs(is_last ? "\n" : "  ", table->stream);
	}
}

void table_finish(struct table *table)
{
	begin(table);
	if (table->format == TABLE_TEXT) {
		write_text(table);
	} else if (table->format == TABLE_JSON) {
		yajl_gen_array_close(table->json);
		fputc('\n', table->stream);
	}
}

void table_destroy(struct table *table)
{
	if (table->json)
		yajl_gen_free(table->json);
	vector_release(&table->columns);
	vector_release(&table->text_cells);
	arena_release(&table->text_storage);
	buffer_release(&table->scratch);
	free(table);
}
