/* Reads lists such as "{cycles,instructions}:u,cpu/event=0x11,umask=1/,irq:*". */
#include "event_lists.h"

#include "event_names.h"
#include "tracepoints.h"

/* The commas between a PMU's slashes do not end a name. */
static size_t name_length(const char *text)
{
	bool is_in_terms = false;
	size_t length = 0;

	for (; text[length] && (is_in_terms || !strchr(",{}", text[length])); length++)
		is_in_terms ^= text[length] == '/';
	return length;
}

static struct error *add_name(struct event_list *list, const char **text)
{
	AUTO_FREE char *name = xstrndup(*text, name_length(*text));
	AUTO_FREE string_list names = { 0 };

	*text += strlen(name);
	if (strpbrk(name, "*?") && !strchr(name, '/'))
		TRY(tracepoints_match(name, &list->storage, &names));
	else
		vector_push(&names, arena_strdup(&list->storage, name));
	if (list->events.count + names.count > MAX_EVENTS)
		return error_usage("at most %d events can be used at once, and %s makes them %zu",
				   MAX_EVENTS, name, list->events.count + names.count);
	vector_for_each (match, &names)
		vector_push(&list->events, (struct listed_event){ .name = *match });
	return NULL;
}

static struct error *add_modifiers(struct event_list *list, struct listed_event *event,
				   const char *modifiers)
{
	AUTO_NAMED_EVENT named = { 0 };

	TRY(event_name_parse(event->name, &named));
	bool needs_colon = !event->name[named.base_length] && !strchr(event->name, '/');

	event->name = arena_printf(&list->storage, "%s%s%s", event->name, needs_colon ? ":" : "",
				   modifiers);
	return NULL;
}

/* Starts at the opening brace. */
static struct error *add_group(struct event_list *list, const char **text)
{
	const char *start = *text;
	size_t leader = list->events.count;

	do {
		++*text;
		TRY(add_name(list, text));
	} while (**text == ',');
	if (**text != '}')
		return error_usage("the group %s %s", start,
				   **text ? "holds another group" : "has no closing brace");
	++*text;
	AUTO_FREE char *modifiers = xstrndup(*text, **text == ':' ? strcspn(*text, ",") : 0);

	*text += strlen(modifiers);
	for (size_t i = leader; i < list->events.count; i++) {
		list->events.items[i].is_member = i > leader;
		if (*modifiers)
			TRY(add_modifiers(list, &list->events.items[i], modifiers + 1));
	}
	return NULL;
}

struct error *event_list_add(struct event_list *list, const char *text)
{
	for (const char *rest = text;; rest++) {
		if (!*rest || *rest == ',')
			return error_usage("an event's name is missing in '%s'", text);
		TRY(*rest == '{' ? add_group(list, &rest) : add_name(list, &rest));
		if (!*rest)
			return NULL;
		if (*rest != ',')
			return error_usage("a comma should come before '%s' in '%s'", rest, text);
	}
}

void event_list_release(struct event_list *list)
{
	vector_release(&list->events);
	arena_release(&list->storage);
}
