/* The table of latencies, their histograms, and the notes on what they leave out. */
#include "report/view/latency_view.h"

#include "base/log.h"
#include "base/text.h"

#define BAR_WIDTH 40

static const struct {
	const char *title, *plural, *heading;
} words[] = {
	[LATENCY_MARKER] = { "Marker", "intervals", "From each marker's beginning to its end" },
	[LATENCY_WAKEUP] = { "Delay", "wake-ups", "From each thread's wake-up until it ran" },
	[LATENCY_SYSCALL] = { "System call", "system calls",
			      "From each system call's entry to its return, sleep included" },
	[LATENCY_IRQ] = { "Interrupt", "interrupts", "From each interrupt's entry to its exit" },
};

struct short_text {
	char text[32];
};

/* Three digits and a unit. */
static struct short_text length_text(uint64_t length_ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct short_text result;
	double length = (double)length_ns;
	size_t unit = 0;

	for (; length >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		length /= 1000;
	snprintf(result.text, sizeof(result.text), "%.*f %s",
		 unit ? (length < 99.95) + (length < 9.995) : 0, length, units[unit]);
	return result;
}

/* As `script` prints it, and as --time takes it. */
static struct short_text time_text(uint64_t time_ns)
{
	struct short_text result;

	snprintf(result.text, sizeof(result.text), "%" PRIu64 ".%06" PRIu64,
		 time_ns / NS_PER_SECOND, time_ns % NS_PER_SECOND / 1000);
	return result;
}

static uint64_t bucket_start_ns(size_t bucket)
{
	return bucket ? UINT64_C(1) << bucket : 0;
}

static void add_length(struct table *table, bool is_text, uint64_t length_ns)
{
	if (is_text)
		table_add_string(table, length_text(length_ns).text);
	else
		table_add_u64(table, length_ns);
}

static void add_id(struct table *table, uint32_t id)
{
	if (id == EVENT_NO_ID)
		table_add_string(table, "");
	else
		table_add_u64(table, id);
}

static void add_histogram_cell(struct table *table, const struct latency_row *row)
{
	AUTO_BUFFER text = { 0 };

	for (size_t i = 0; i < LATENCY_BUCKETS; i++)
		if (row->histogram[i])
			buffer_printf(&text, "%s%" PRIu64 ":%" PRIu32, text.size ? " " : "",
				      bucket_start_ns(i), row->histogram[i]);
	table_add_string(table, buffer_string(&text));
}

/* Text leaves out the columns that are the same in every row. */
struct columns {
	bool is_text, has_name, has_comm, has_cpu;
};

static void add_columns(struct table *table, enum latency_kind kind, struct columns columns)
{
	if (columns.has_name)
		table_add_column(table, "name", words[kind].title, COLUMN_STRING);
	if (columns.has_comm)
		table_add_column(table, "comm", "Command", COLUMN_STRING);
	table_add_column(table, "count", "Count", COLUMN_NUMBER);
	table_add_column(table, "total_ns", "Total", COLUMN_NUMBER);
	table_add_column(table, "p50_ns", "Median", COLUMN_NUMBER);
	table_add_column(table, "p99_ns", "99%", COLUMN_NUMBER);
	table_add_column(table, "max_ns", "Worst", COLUMN_NUMBER);
	table_add_column(table, "max_time_ns", "Worst at", COLUMN_NUMBER);
	table_add_column(table, "max_tid", "Tid", COLUMN_NUMBER);
	if (columns.has_cpu)
		table_add_column(table, "max_cpu", "CPU", COLUMN_NUMBER);
	if (!columns.is_text)
		table_add_column(table, "histogram", "Histogram", COLUMN_STRING);
}

static void add_row(struct table *table, const struct latency_row *row, struct columns columns)
{
	if (columns.has_name)
		table_add_string(table, row->name);
	if (columns.has_comm)
		table_add_string(table, row->comm);
	table_add_u64(table, row->count);
	add_length(table, columns.is_text, row->total_ns);
	add_length(table, columns.is_text, row->p50_ns);
	add_length(table, columns.is_text, row->p99_ns);
	add_length(table, columns.is_text, row->worst.length_ns);
	if (columns.is_text)
		table_add_string(table, time_text(row->worst.start_ns).text);
	else
		table_add_u64(table, row->worst.start_ns);
	add_id(table, row->worst.tid);
	if (columns.has_cpu)
		add_id(table, row->worst.cpu);
	if (!columns.is_text)
		add_histogram_cell(table, row);
}

static void print_bar(FILE *stream, size_t bucket, size_t next, uint64_t count, uint64_t most)
{
	fprintf(stream, "  %8s - %-8s %9" PRIu64 "%s", length_text(bucket_start_ns(bucket)).text,
		length_text(next < LATENCY_BUCKETS ? bucket_start_ns(next) : UINT64_MAX).text,
		count, count ? "  " : "");
	/* Rounded up, since the single slow case is the one that is looked for. */
	for (uint64_t i = 0; i < howmany(count * BAR_WIDTH, most); i++)
		fputc('#', stream);
	fputc('\n', stream);
}

static void print_histogram(FILE *stream, const struct latency_row *row, struct columns columns)
{
	AUTO_BUFFER title = { 0 };
	size_t first = LATENCY_BUCKETS, last = 0;
	uint64_t most = 1;

	for (size_t i = 0; i < LATENCY_BUCKETS; i++) {
		if (!row->histogram[i])
			continue;
		first = MIN(first, i);
		last = i;
		most = MAX(most, row->histogram[i]);
	}
	text_append_printable(&title, columns.has_name ? row->name : "");
	buffer_append_string(&title, columns.has_name && columns.has_comm ? " in " : "");
	text_append_printable(&title, row->comm);
	fprintf(stream, "\n%s\n", buffer_string(&title));
	for (size_t i = first, next; i <= last; i = next) {
		/* Empty buckets that follow one another share a line. */
		for (next = i + 1; !row->histogram[i] && !row->histogram[next];)
			next++;
		print_bar(stream, i, next, row->histogram[i], most);
	}
}

static void print_histograms(FILE *stream, const struct latency *latency, struct columns columns,
			     size_t count)
{
	const struct latency_case *worst = &latency->rows.items[0].worst;
	size_t shown = 0, hidden = 0;

	/* One case has no spread to show. */
	vector_for_each (row, &latency->rows) {
		if (row->count == 1 && latency->rows.count > 1)
			continue;
		if (shown++ < count)
			print_histogram(stream, row, columns);
		else
			hidden++;
	}
	fputc('\n', stream);
	if (hidden)
		fprintf(stream, "--histograms %zu shows the other histograms.\n", shown);
	if (latency->query->kind != LATENCY_IRQ)
		fprintf(stream,
			"To explain the first row's worst case, give `perfrig why` --tid %" PRIu32
			" --time %s,%s\n",
			worst->tid, time_text(worst->start_ns).text,
			time_text(worst->start_ns + worst->length_ns + 999).text);
}

void latency_view(FILE *stream, enum table_format format, const struct latency *latency,
		  size_t histogram_count)
{
	enum latency_kind kind = latency->query->kind;
	bool is_text = format == TABLE_TEXT;
	struct columns columns = { .is_text = is_text,
				   .has_name = !is_text || kind != LATENCY_WAKEUP,
				   .has_comm = !is_text || kind != LATENCY_IRQ,
				   .has_cpu = !is_text || kind != LATENCY_MARKER };
	AUTO(table) *table = table_create(stream, format);

	if (is_text)
		fprintf(stream, "%s:\n\n", words[kind].heading);
	add_columns(table, kind, columns);
	vector_for_each (row, &latency->rows)
		add_row(table, row, columns);
	table_finish(table);
	if (is_text && latency->rows.count)
		print_histograms(stream, latency, columns, histogram_count);
}

void latency_view_notes(const struct latency *latency)
{
	const char *plural = words[latency->query->kind].plural;
	const struct latency_case *longest = &latency->longest_unfinished;

	if (!latency->rows.count)
		log_warning("no whole %s are in the recording and pass the filters", plural);
	/* A recorder turns its events on one by one, so the first moments lack some. */
	if (latency->doubtful_count && !latency->has_loss)
		log_note(
			"%s that are left out, because the recording lacks the event that ended them: %" PRIu64
			".",
			plural, latency->doubtful_count);
	else if (latency->doubtful_count)
		log_warning(
			"%s that are left out, because events were lost while they lasted: %" PRIu64
			".\nLong ones are hit most often, so the worst case may be among them.",
			plural, latency->doubtful_count);
	if (latency->has_unplaced_loss)
		log_warning(
			"the recording does not say when it lost what it did, so the beginning of "
			"one of the %s\nmay be paired with the end of another. Do not trust the "
			"worst cases.",
			plural);
	if (latency->unplaced_calls)
		log_warning(
			"system calls that are shown by number, because the recording does not say "
			"which\narchitecture their program has: %" PRIu64 ".",
			latency->unplaced_calls);
	if (latency->unfinished_count)
		log_note("%s that are left out, because the recording holds only a part of each: "
			 "%" PRIu64 ".\nThe longest is %s in thread %" PRIu32
			 ", for at least %s from %s.",
			 plural, latency->unfinished_count, latency->longest_unfinished_name,
			 longest->tid, length_text(longest->length_ns).text,
			 time_text(longest->start_ns).text);
}
