/* Matches the sort keys that name tracepoints' fields to a recording's events. */
#include "report/query/sort_order.h"

#include "base/string_table.h"
#include "base/text.h"

const char *const sort_key_names[] = {
	"comm", "pid", "tid", "cpu", "dso", "symbol", "srcline", NULL
};

bool sort_order_has(const struct sort_order *order, enum sort_key key)
{
	for (size_t i = 0; i < order->count; i++)
		if (order->keys[i] == key)
			return true;
	return false;
}

const char *sort_order_key_name(const struct sort_order *order, enum sort_key key)
{
	return key < SORT_FIRST_FIELD ? sort_key_names[key] : order->fields[key - SORT_FIRST_FIELD];
}

struct error *sort_order_add_field(struct sort_order *order, const char *word)
{
	for (size_t i = 0; i < order->field_count; i++)
		if (strcmp(order->fields[i], word) == 0)
			return NULL;
	if (order->field_count == MAX_FIELD_KEYS)
		return error_advise(
			error_usage("cannot sort by more than %d fields", MAX_FIELD_KEYS),
			"Name the fields of one event, as EVENT.*.");
	order->keys[order->count++] = SORT_FIRST_FIELD + order->field_count;
	order->fields[order->field_count++] = word;
	return NULL;
}

static const char *short_name(const struct tracepoint *tracepoint)
{
	return strchr(tracepoint->name, ':') + 1;
}

/* What follows "EVENT." in the word, or all of it. NULL if it is not for this source. */
static const char *field_name_for(const char *word, const struct event_source *source)
{
	if (!source_has_fields(source))
		return NULL;

	const char *rest = text_after(word, source->tracepoint->name)
				   ?: text_after(word, short_name(source->tracepoint));

	if (rest && *rest == '.')
		return rest + 1;
	return strchr(word, '.') ? NULL : word;
}

const struct tracepoint_field *sort_field_of(const char *word, const struct event_source *source)
{
	const char *name = field_name_for(word, source);

	return name ? tracepoint_field(source->tracepoint, name) : NULL;
}

static bool source_has_key(const struct event_source *source, const char *word)
{
	return strcmp(word, WHOLE_TRACE_KEY) == 0 ? source_has_fields(source)
						  : sort_field_of(word, source) != NULL;
}

/* "EVENT.FIELD", for each field of the sources that `word` is for. */
static void list_fields(const char *word, const struct recording_info *info,
			struct string_table *names)
{
	vector_for_each (source, &info->sources) {
		const struct tracepoint *tracepoint = source->tracepoint;

		if (!field_name_for(word, source))
			continue;
		for (size_t i = tracepoint->common_count;
		     i < tracepoint->field_count && names->strings.count <= MAX_FIELD_KEYS; i++) {
			AUTO_FREE char *name = xasprintf("%s.%s", short_name(tracepoint),
							 tracepoint->fields[i].name);

			string_table_intern(names, name);
		}
	}
}

static struct error *unknown_key(const char *word, const struct recording_info *info)
{
	AUTO_STRING_TABLE names = { 0 };
	AUTO_BUFFER fields = { 0 };

	list_fields("*", info, &names);
	vector_for_each (name, &names.strings)
		buffer_printf(&fields, ", %s", *name);
	if (names.strings.count > MAX_FIELD_KEYS)
		buffer_append_string(&fields, ", ...");
	return error_advise(error_usage("a sort key cannot be '%s'", word),
			    "Choose from: comm, pid, tid, cpu, dso, symbol, srcline%s%s.%s",
			    fields.size ? ", trace, trace_fields" : "", buffer_string(&fields),
			    fields.size ? "" : "\nThe recording has no tracepoint with fields.");
}

static struct error *resolve_word(struct sort_order *order, const char *word,
				  const struct recording_info *info, struct arena *storage)
{
	AUTO_STRING_TABLE names = { 0 };

	vector_for_each (source, &info->sources)
		if (source_has_key(source, word))
			return sort_order_add_field(order, word);
	if (strcmp(word, "trace_fields") == 0 || text_ends_with(word, ".*"))
		list_fields(word, info, &names);
	vector_for_each (name, &names.strings)
		TRY(sort_order_add_field(order, arena_strdup(storage, *name)));
	return names.strings.count ? NULL : unknown_key(word, info);
}

struct error *sort_order_resolve(struct sort_order *order, const struct recording_info *info,
				 struct arena *storage)
{
	struct sort_order typed = *order;

	*order = (struct sort_order){ 0 };
	for (size_t i = 0; i < typed.count; i++) {
		if (typed.keys[i] < SORT_FIRST_FIELD)
			order->keys[order->count++] = typed.keys[i];
		else
			TRY(resolve_word(order, sort_order_key_name(&typed, typed.keys[i]), info,
					 storage));
	}
	return NULL;
}

struct sort_order sort_order_for_source(const struct sort_order *order,
					const struct event_source *source)
{
	struct sort_order own = *order;

	own.count = 0;
	for (size_t i = 0; i < order->count; i++)
		if (order->keys[i] < SORT_FIRST_FIELD ||
		    source_has_key(source, sort_order_key_name(order, order->keys[i])))
			own.keys[own.count++] = order->keys[i];
	return own;
}
