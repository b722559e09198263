/* Turns a request into the agent's words and back, by the lists in its header. */
#include "perfdata/wire/request.h"

#include "base/text.h"

enum field_type {
	FIELD_FLAG,
	FIELD_COUNT,
	FIELD_RATE = FIELD_COUNT,
	FIELD_PAGES = FIELD_COUNT,
	FIELD_BYTES = FIELD_COUNT,
	FIELD_SETS = FIELD_COUNT,
	FIELD_SECONDS,
	FIELD_TEXT,
	FIELD_TEXTS,
	FIELD_IDS,
};

#define FIELD(type, member, key, ...) { key, FIELD_##type, offsetof(struct request, member) },

static const struct field {
	const char *key;
	enum field_type type;
	size_t offset;
} fields[] = { REQUEST_FIELDS(FIELD) };

#define FIELDS_END (fields + ARRAY_SIZE(fields))

const char *const trace_set_names[] = { "sched", "irq", "syscalls", "power", NULL };

bool id_list_contains(const id_list *list, uint32_t id)
{
	vector_for_each (item, list)
		if (*item == id)
			return true;
	return false;
}

static uint64_t ns_of_seconds(double seconds)
{
	return seconds > 0 ? MAX((uint64_t)(seconds * NS_PER_SECOND), 1) : 0;
}

uint64_t request_duration_ns(const struct request *request)
{
	return ns_of_seconds(request->duration_seconds);
}

uint64_t request_window_ns(const struct request *request)
{
	return ns_of_seconds(request->last_seconds);
}

struct word_builder {
	struct arena *storage;
	string_list *words;
	const char *key;
};

static void add_text(struct word_builder builder, const char *value)
{
	if (value)
		vector_push(builder.words,
			    arena_printf(builder.storage, "%s=%s", builder.key, value));
}

static void add_number(struct word_builder builder, uint64_t value)
{
	if (value)
		add_text(builder, arena_printf(builder.storage, "%" PRIu64, value));
}

static void add_field(struct word_builder builder, enum field_type type, const void *member)
{
	switch (type) {
	case FIELD_FLAG:
		add_number(builder, *(const bool *)member);
		break;
	case FIELD_COUNT:
		add_number(builder, *(const uint64_t *)member);
		break;
	case FIELD_SECONDS:
		add_number(builder, ns_of_seconds(*(const double *)member));
		break;
	case FIELD_TEXT:
		add_text(builder, *(const char *const *)member);
		break;
	case FIELD_TEXTS:
		vector_for_each (text, (const string_list *)member)
			add_text(builder, *text);
		break;
	case FIELD_IDS:
		vector_for_each (id, (const id_list *)member)
			add_number(builder, *id);
		break;
	}
}

void request_to_words(const struct request *request, struct arena *storage, string_list *words)
{
	for (const struct field *field = fields; field < FIELDS_END; field++)
		add_field((struct word_builder){ storage, words, field->key }, field->type,
			  (const char *)request + field->offset);
	if (!request->command)
		return;
	vector_push(words, "--");
	for (char *const *word = request->command; *word; word++)
		vector_push(words, *word);
}

static bool store(enum field_type type, void *member, const char *value)
{
	uint64_t number;

	if (type == FIELD_TEXT)
		*(const char **)member = value;
	else if (type == FIELD_TEXTS)
		vector_push((string_list *)member, value);
	else if (!text_to_u64(value, 10, &number))
		return false;
	else if (type == FIELD_FLAG)
		*(bool *)member = number != 0;
	else if (type == FIELD_COUNT)
		*(uint64_t *)member = number;
	else if (type == FIELD_SECONDS)
		*(double *)member = (double)number / NS_PER_SECOND;
	else if (!id_list_contains(member, number))
		vector_push((id_list *)member, number);
	return true;
}

static bool take_word(struct request *request, const char *word)
{
	for (const struct field *field = fields; field < FIELDS_END; field++) {
		const char *rest = text_after(word, field->key);

		if (rest && *rest == '=')
			return store(field->type, (char *)request + field->offset, rest + 1);
	}
	return false;
}

struct error *request_from_words(char *const *words, struct request *request)
{
	for (; *words && strcmp(*words, "--") != 0; words++)
		if (!take_word(request, *words))
			return error_advise(error_new("the agent does not understand '%s'", *words),
					    "Build the agent again from this perfrig's source.");
	if (*words && words[1])
		request->command = words + 1;
	return NULL;
}

void request_release(struct request *request)
{
	for (const struct field *field = fields; field < FIELDS_END; field++) {
		void *member = (char *)request + field->offset;

		if (field->type == FIELD_TEXTS)
			vector_release((string_list *)member);
		else if (field->type == FIELD_IDS)
			vector_release((id_list *)member);
	}
}
