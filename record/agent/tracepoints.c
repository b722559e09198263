/* Reads tracepoints' ids and formats from tracefs. */
#include "tracepoints.h"

#include <errno.h>
#include <unistd.h>

#include "abilities.h"
#include "permissions.h"
#include "proc.h"

/* NULL, with errno set, where there is none that this user may enter. */
static const char *events_directory(void)
{
	static const char *const places[] = { "/sys/kernel/tracing/events",
					      "/sys/kernel/debug/tracing/events" };
	int errnum = ENOENT;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		if (access(places[i], X_OK) == 0)
			return places[i];
		if (errno == EACCES)
			errnum = EACCES;
	}
	errno = errnum;
	return NULL;
}

bool tracepoints_are_readable(void)
{
	return events_directory();
}

static bool read_event_file(struct buffer *contents, const char *name, const char *file)
{
	int system_length = (int)strcspn(name, ":");

	return proc_read(contents, "%s/%.*s/%s/%s", events_directory(), system_length, name,
			 name + system_length + 1, file);
}

struct error *tracepoint_find(const char *name, uint64_t *id)
{
	const char *directory = events_directory();
	AUTO_BUFFER contents = { 0 };

	if (directory && read_event_file(&contents, name, "id")) {
		*id = strtoull(contents.data, NULL, 10);
		return NULL;
	}
	if (errno == EACCES) {
		AUTO_FREE char *remedy = permissions_root_remedy();

		return error_advise(error_system(EACCES, "cannot look up the tracepoint %s", name),
				    "%s", remedy);
	}
	if (!directory)
		return error_advise(
			error_new("cannot look up the tracepoint %s: tracefs is not mounted", name),
			"As root on the device: mount -t tracefs nodev /sys/kernel/tracing");
	return error_advise(error_new("the kernel has no tracepoint %s", name),
			    "They are listed in %s.", directory);
}

bool tracepoint_find_field(const char *name, const char *field, size_t *offset)
{
	AUTO_FREE char *label = xasprintf(" %s;\toffset:", field);
	AUTO_BUFFER format = { 0 };
	const char *found = read_event_file(&format, name, "format")
				    ? strstr(buffer_string(&format), label)
				    : NULL;

	if (found)
		*offset = strtoul(found + strlen(label), NULL, 10);
	return found;
}

static void put_contents(struct field_writer out, const struct buffer *contents)
{
	put_u64(out, contents->size);
	buffer_append(out.buffer, contents->data, contents->size);
}

static void put_tracing_data(struct field_writer out, const string_list *names)
{
	static const char *const headers[] = { "header_page", "header_event" };
	AUTO_BUFFER contents = { 0 };

	buffer_append_string(out.buffer, "\027\010Dtracing");
	put_string(out, "0.6");
	put_u8(out, out.big_endian);
	put_u8(out, sizeof(long));
	put_u32(out, sysconf(_SC_PAGESIZE));
	for (size_t i = 0; i < ARRAY_SIZE(headers); i++) {
		proc_read(&contents, "%s/%s", events_directory(), headers[i]);
		put_string(out, headers[i]);
		put_contents(out, &contents);
	}
	put_u32(out, 0); /* ftrace's own events */
	put_u32(out, names->count);
	vector_for_each (name, names) {
		AUTO_FREE char *system = xstrndup(*name, strcspn(*name, ":"));

		read_event_file(&contents, *name, "format");
		put_string(out, system);
		put_u32(out, 1);
		put_contents(out, &contents);
	}
	put_u32(out, 0); /* kallsyms */
	put_u32(out, 0); /* printk formats */
	put_u64(out, 0); /* saved command lines */
	put_padding(out, 0);
}

void tracepoints_put_formats(struct field_writer out, const string_list *names)
{
	AUTO_BUFFER data = { 0 };
	size_t start = put_record_start(out, TOOL_RECORD_TRACING_DATA, 0);

	put_tracing_data(fields_native(&data), names);
	put_u32(out, data.size);
	put_record_end(out, start);
	buffer_append(out.buffer, data.data, data.size);
}
