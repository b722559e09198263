/* Takes each payload's text from the child, and starts another child when one dies. */
#include "perfdata/trace/printer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/child.h"
#include "base/log.h"
#include "printer_child.h"

/* Each failure may cost a second. After this many, no format is tried. */
#define MAX_FAILURES 8

struct field_printer {
	struct printing_job job;
	size_t position;
	struct child child;
	FILE *texts;
	volatile size_t *child_position;
	struct hash_map refused;
	unsigned int failures;
	bool has_warned_of_damage;
	char *line;
	size_t line_capacity;
	struct buffer plain;
};

struct field_printer *field_printer_create(struct printing_job job)
{
	return xmemdup(&(struct field_printer){ .job = job, .child_position = MAP_FAILED },
		       sizeof(struct field_printer));
}

static struct error *start_child(struct field_printer *printer)
{
	int ends[2];

	if (printer->child_position == MAP_FAILED)
		printer->child_position = mmap(NULL, sizeof(size_t), PROT_READ | PROT_WRITE,
					       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (printer->child_position == MAP_FAILED || pipe2(ends, O_CLOEXEC) != 0)
		return error_system(errno, "cannot make a pipe");
	AUTO_CLOSE int reading = ends[0];
	AUTO_CLOSE int writing = ends[1];

	*printer->child_position = printer->position;
	printer->child = (struct child){ fork(), -1, -1, -1 };
	if (!printer->child.pid) {
		close(reading);
		printer_child_run(&printer->job, &printer->refused, printer->child_position,
				  writing);
	}
	if (printer->child.pid < 0 || !(printer->texts = fdopen(reading, "r")))
		return error_system(errno, "cannot start a process");
	take_fd(&reading);
	return NULL;
}

static void stop_child(struct field_printer *printer)
{
	child_release(&printer->child);
	if (printer->texts)
		fclose(TAKE(printer->texts));
}

/* The child was ahead, so the payload that it died of is not the one that is wanted now. */
static void refuse_culprit(struct field_printer *printer)
{
	stop_child(printer);
	size_t position = MIN(*printer->child_position, printer->job.count - 1);
	const struct tracepoint *culprit =
		printer->job.payload_at(printer->job.context, position).tracepoint;

	if (++printer->failures == MAX_FAILURES)
		log_warning(
			"libtraceevent failed on %d formats, so all fields are now listed plainly.",
			MAX_FAILURES);
	else if (culprit && !hash_map_get(&printer->refused, (uintptr_t)culprit, 0)->number++)
		log_warning("libtraceevent cannot print %s by its format, so its fields are listed "
			    "plainly.",
			    culprit->name);
}

static const char *receive_text(struct field_printer *printer, struct traced_payload payload)
{
	while (printer->failures < MAX_FAILURES && is_for_child(payload, &printer->refused)) {
		struct error *error = printer->texts ? NULL : start_child(printer);

		if (error) {
			log_error_as_warning(error_context(error, "fields are listed plainly"));
			printer->failures = MAX_FAILURES;
			break;
		}

		ssize_t size =
			getdelim(&printer->line, &printer->line_capacity, '\0', printer->texts);

		if (size > 0 && !printer->line[size - 1])
			return printer->line;
		refuse_culprit(printer);
	}
	return NULL;
}

static const char *list_plainly(struct field_printer *printer, struct traced_payload payload)
{
	const struct tracepoint *tracepoint = payload.tracepoint;
	struct buffer *text = &printer->plain;

	buffer_truncate(text, 0);
	for (size_t i = tracepoint->common_count; i < tracepoint->field_count; i++) {
		buffer_printf(text, "%s%s=", text->size ? " " : "", tracepoint->fields[i].name);
		if (field_append(&tracepoint->fields[i], payload.raw, text))
			continue;
		buffer_append_string(text, "?");
		if (!printer->has_warned_of_damage)
			log_warning(
				"a sample of %s lacks fields that its format has. Such fields are "
				"shown as '?'.",
				tracepoint->name);
		printer->has_warned_of_damage = true;
	}
	return buffer_string(text);
}

const char *field_printer_next(struct field_printer *printer)
{
	struct traced_payload payload =
		printer->job.payload_at(printer->job.context, printer->position);
	const char *text = "";

	if (payload.tracepoint)
		text = receive_text(printer, payload) ?: list_plainly(printer, payload);
	printer->position++;
	return text;
}

void field_printer_destroy(struct field_printer *printer)
{
	if (!printer)
		return;
	stop_child(printer);
	if (printer->child_position != MAP_FAILED)
		munmap((void *)printer->child_position, sizeof(size_t));
	hash_map_release(&printer->refused);
	buffer_release(&printer->plain);
	free(printer->line);
	free(printer);
}
