/* Reads tracepoints' ids and formats from tracefs. */
#include "tracepoints.h"

#include <errno.h>
#include <unistd.h>

#include "abilities.h"
#include "base/text.h"
#include "permissions.h"
#include "proc.h"
#include "tracefs.h"

bool tracepoints_are_readable(void)
{
	return tracefs_events_directory();
}

static bool read_event_file(struct buffer *contents, const char *name, const char *file)
{
	int system_length = (int)strcspn(name, ":");

	return proc_read(contents, "%s/%.*s/%s/%s", tracefs_events_directory(), system_length, name,
			 name + system_length + 1, file);
}

/* For a look-up that has just failed. */
static struct error *explain_absence(const char *name)
{
	if (errno == EACCES) {
		AUTO_FREE char *remedy = permissions_root_remedy();

		return error_advise(error_system(EACCES, "cannot look up the tracepoint %s", name),
				    "%s", remedy);
	}
	if (!tracefs_events_directory())
		return error_advise(
			error_system(errno,
				     "cannot look up the tracepoint %s: tracefs cannot be mounted",
				     name),
			"Build the kernel with CONFIG_FTRACE=y and CONFIG_ENABLE_DEFAULT_TRACERS=y.");
	return error_advise(error_new("the kernel has no tracepoint %s", name),
			    "`perfrig list` shows those that it has.");
}

struct error *tracepoint_find(const char *name, uint64_t *id)
{
	AUTO_BUFFER contents = { 0 };

	if (!tracefs_events_directory() || !read_event_file(&contents, name, "id"))
		return explain_absence(name);
	*id = strtoull(contents.data, NULL, 10);
	return NULL;
}

/* Only * and ? are special. The C library's fnmatch would add its locales to the agent. */
static bool matches(const char *pattern, const char *text)
{
	const char *star = NULL, *retry = NULL;

	while (*text) {
		if (*pattern == '*') {
			star = ++pattern;
			retry = text;
		} else if (*pattern == '?' || *pattern == *text) {
			pattern++;
			text++;
		} else if (star) {
			pattern = star;
			text = ++retry;
		} else {
			return false;
		}
	}
	return !pattern[strspn(pattern, "*")];
}

struct error *tracepoints_match(const char *pattern, struct arena *storage, string_list *names)
{
	const char *directory = tracefs_events_directory();
	AUTO_FREE char *system_pattern = xstrndup(pattern, strcspn(pattern, ":"));
	AUTO_FREE string_list systems = { 0 };
	size_t old_count = names->count;

	if (!directory || !proc_list_names(&systems, storage, "%s", directory))
		return explain_absence(pattern);
	vector_for_each (system, &systems) {
		AUTO_FREE string_list events = { 0 };

		/* ftrace's own entries are not tracepoints. */
		if (matches(system_pattern, *system) && strcmp(*system, "ftrace") != 0)
			proc_list_names(&events, storage, "%s/%s", directory, *system);
		vector_for_each (event, &events) {
			AUTO_FREE char *name = xasprintf("%s:%s", *system, *event);
			AUTO_FREE char *id = xasprintf("%s/%s/%s/id", directory, *system, *event);

			if (matches(pattern, name) && access(id, F_OK) == 0)
				vector_push(names, arena_strdup(storage, name));
		}
	}
	errno = ENOENT;
	return names->count > old_count ? NULL : explain_absence(pattern);
}

static struct field_place find_field(const struct buffer *format, const char *field, size_t length)
{
	AUTO_FREE char *label = xasprintf(" %.*s;\toffset:", (int)length, field);
	struct field_place place = { 0 };
	char *found = strstr(buffer_string(format), label);

	if (!found)
		return place;
	place.offset = strtoul(found + strlen(label), &found, 10);
	place.size = strtoul(text_after(found, ";\tsize:") ?: "", NULL, 10);
	return place;
}

struct field_place tracepoint_find_field(const char *name, const char *field)
{
	AUTO_BUFFER format = { 0 };

	read_event_file(&format, name, "format");
	return find_field(&format, field, strlen(field));
}

/* Gives the comma that starts the next argument of a print format, or the end. */
static const char *next_argument(const char *text)
{
	bool is_quoted = false;

	for (int depth = 0; *text && (is_quoted || depth || *text != ','); text++) {
		if (*text == '\\' && text[1])
			text++;
		else if (*text == '"')
			is_quoted = !is_quoted;
		else if (!is_quoted)
			depth += (*text == '(') - (*text == ')');
	}
	return text;
}

/* The format ends in a line such as: print fmt: "timer=%p function=%ps", REC->timer, REC->function
 */
void tracepoint_find_code_fields(const char *name, field_list *fields)
{
	AUTO_BUFFER format = { 0 };

	read_event_file(&format, name, "format");
	const char *text = strstr(buffer_string(&format), "\nprint fmt:") ?: "";
	const char *argument = next_argument(text), *text_end = argument;

	while (*argument && (text = strchr(text, '%')) && text < text_end) {
		text += 1 + strspn(text + 1, "#+-.0123456789");
		/* A width of * takes an argument of its own, and %% takes none. */
		if (*text == '*')
			argument = next_argument(argument + 1);
		if (*text++ == '%' || !*argument)
			continue;
		const char *field = text_after(strstr(argument, "REC->") ?: "", "REC->");

		argument = next_argument(argument + 1);
		if (text[-1] != 'p' || !strchr("sSfF", *text) || !field || field > argument)
			continue;
		struct field_place place = find_field(&format, field, strcspn(field, " ,)\n"));

		if (place.size == 4 || place.size == 8)
			vector_push(fields, place);
	}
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
	bool points_to_text = false;

	buffer_append_string(out.buffer, "\027\010Dtracing");
	put_string(out, "0.6");
	put_u8(out, out.big_endian);
	put_u8(out, sizeof(long));
	put_u32(out, sysconf(_SC_PAGESIZE));
	for (size_t i = 0; i < ARRAY_SIZE(headers); i++) {
		proc_read(&contents, "%s/%s", tracefs_events_directory(), headers[i]);
		put_string(out, headers[i]);
		put_contents(out, &contents);
	}
	put_u32(out, 0); /* ftrace's own events */
	put_u32(out, names->count);
	vector_for_each (name, names) {
		AUTO_FREE char *system = xstrndup(*name, strcspn(*name, ":"));

		read_event_file(&contents, *name, "format");
		points_to_text |= strstr(buffer_string(&contents), "field:const char * ") != NULL;
		put_string(out, system);
		put_u32(out, 1);
		put_contents(out, &contents);
	}
	put_u32(out, 0); /* kallsyms */
	/* Such a field holds the address of one of the kernel's constant strings. */
	if (!points_to_text ||
	    !proc_read(&contents, "%s/../printk_formats", tracefs_events_directory()))
		buffer_truncate(&contents, 0);
	put_u32(out, contents.size);
	buffer_append(out.buffer, contents.data, contents.size);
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
