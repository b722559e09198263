#include "options.h"

#include <getopt.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/text.h"

/* getopt_long returns a spec's index on top of one of these. */
enum {
	HELP_CODE = 0x100,
	PLAIN_CODE = 0x1000,
	NEGATED_CODE = 0x2000,
	HELP_COLUMN = 32
};

#define MAX_SECONDS 1e9

struct getopt_tables {
	VECTOR(struct option) longs;
	struct buffer letters;
	struct arena names;
};

bool option_is_flag(const struct option_spec *spec)
{
	return spec->type == OPTION_FLAG || spec->type == OPTION_SWITCH;
}

static void append_choices(struct buffer *text, const char *const *choices, const char *separator)
{
	for (size_t i = 0; choices[i]; i++)
		buffer_printf(text, "%s%s", i ? separator : "", choices[i]);
}

bool option_is_listed(const struct option_spec *spec)
{
	return spec->help && spec->type != OPTION_REFUSED;
}

void option_append_value(struct buffer *text, const struct option_spec *spec)
{
	if (spec->choices) {
		buffer_append_string(text, " ");
		append_choices(text, spec->choices, "|");
	} else if (spec->value_name) {
		buffer_printf(text, spec->type == OPTION_OPTIONAL ? " [%s]" : " %s",
			      spec->value_name);
	}
}

static void print_option_help(const struct option_spec *spec)
{
	AUTO_BUFFER left = { 0 };

	if (spec->letter)
		buffer_printf(&left, "  -%c, ", spec->letter);
	else
		buffer_append_string(&left, "      ");
	buffer_printf(&left, "--%s%s", spec->type == OPTION_SWITCH ? "[no-]" : "", spec->name);
	option_append_value(&left, spec);
	if (left.size + 2 > HELP_COLUMN)
		printf("%s\n%*s%s\n", left.data, HELP_COLUMN, "", spec->help);
	else
		printf("%-*s%s\n", HELP_COLUMN, left.data, spec->help);
}

static struct error *print_help(const struct command *command, const struct option_spec *specs)
{
	printf("Usage: perfrig %s [OPTIONS]%s%s\n\n%s.\n\nOptions:\n", command->name,
	       command->operands ? " " : "", command->operands ? command->operands : "",
	       command->summary);
	for (const struct option_spec *spec = specs; spec->type; spec++)
		if (option_is_listed(spec))
			print_option_help(spec);
	printf("\nExample:\n  %s\n", command->example);
	return error_of_kind(ERROR_ANSWERED, "help");
}

struct error *options_choose(const char *what, const char *word, const char *const *choices,
			     unsigned int *index)
{
	AUTO_BUFFER list = { 0 };

	for (unsigned int i = 0; choices[i]; i++) {
		if (strcmp(choices[i], word) == 0) {
			*index = i;
			return NULL;
		}
	}
	append_choices(&list, choices, ", ");
	return error_advise(error_usage("%s cannot be '%s'", what, word), "Choose from: %s.",
			    buffer_string(&list));
}

/* The length of the text from an opening bracket to its partner, or 1 if it has none. */
static size_t bracket_span(const char *text)
{
	char closing = *text == '(' ? ')' : '>';
	size_t depth = 0;

	for (const char *at = text; *at; at++) {
		depth += *at == *text;
		if (*at == closing && --depth == 0)
			return at + 1 - text;
	}
	return 1;
}

/* Like strsep, but the commas in "f(int, int)" and "map<K, V>::find" part nothing. */
static char *next_list_item(char **rest)
{
	char *item = *rest, *at = item;

	if (!item)
		return NULL;
	while (*(at += strcspn(at, ",(<")) && *at != ',') {
		const char *word_end = at - (at > item && at[-1] == '<');
		bool is_operator = word_end - item >= (ptrdiff_t)strlen("operator") &&
				   text_starts_with(word_end - strlen("operator"), "operator");

		at += is_operator ? 1 : bracket_span(at);
	}
	*rest = *at ? at + 1 : NULL;
	*at = '\0';
	return item;
}

static struct error *store(const struct option_spec *spec, bool is_negated, char *text)
{
	AUTO_FREE char *flag = xasprintf("--%s", spec->name);
	double *number = spec->value;

	switch (spec->type) {
	case OPTION_FLAG:
		*(bool *)spec->value = !is_negated;
		break;
	case OPTION_SWITCH:
		*(enum option_switch *)spec->value = is_negated ? SWITCH_OFF : SWITCH_ON;
		break;
	case OPTION_STRING:
	case OPTION_OPTIONAL:
		*(const char **)spec->value = text ? text : "";
		break;
	case OPTION_REPEATED:
		vector_push((string_list *)spec->value, text);
		break;
	case OPTION_COMMAS:
		for (const char *item; (item = next_list_item(&text));)
			if (*item)
				vector_push((string_list *)spec->value, item);
		break;
	case OPTION_COUNT:
		if (!text_to_u64(text, 10, spec->value) || !*(uint64_t *)spec->value)
			return error_usage("%s needs a whole number above 0, not '%s'", flag, text);
		break;
	case OPTION_NUMBER:
		if (!text_to_double(text, number))
			return error_usage("%s needs a number of 0 or more, not '%s'", flag, text);
		break;
	case OPTION_SECONDS:
		if (!text_to_double(text, number) || *number == 0 || *number > MAX_SECONDS)
			return error_usage("%s needs a number of seconds above 0, not '%s'", flag,
					   text);
		break;
	case OPTION_CHOICE:
		return options_choose(flag, text, spec->choices, spec->value);
	case OPTION_PARSED:
		return spec->parse(flag, text, spec->value);
	case OPTION_REFUSED:
	case OPTION_END: {
		struct error *error = spec->letter
					      ? error_usage("perf's -%c (%s) is not supported",
							    spec->letter, flag)
					      : error_usage("perf's %s is not supported", flag);

		return spec->help ? error_advise(error, "%s", spec->help) : error;
	}
	}
	return NULL;
}

static void release_tables(struct getopt_tables *tables)
{
	vector_release(&tables->longs);
	buffer_release(&tables->letters);
	arena_release(&tables->names);
}

static void build_tables(const struct option_spec *specs, struct getopt_tables *tables)
{
	for (int i = 0; specs[i].type; i++) {
		const struct option_spec *spec = &specs[i];
		int argument = option_is_flag(spec) ? no_argument : required_argument;

		if (spec->type == OPTION_OPTIONAL || spec->type == OPTION_REFUSED)
			argument = optional_argument;
		vector_push(&tables->longs,
			    (struct option){ spec->name, argument, NULL, PLAIN_CODE + i });
		if (option_is_flag(spec))
			vector_push(
				&tables->longs,
				(struct option){ arena_printf(&tables->names, "no-%s", spec->name),
						 no_argument, NULL, NEGATED_CODE + i });
		if (spec->letter)
			buffer_printf(&tables->letters, "%c%.*s", spec->letter, argument, "::");
	}
	vector_push(&tables->longs, (struct option){ "help", no_argument, NULL, HELP_CODE });
	vector_push(&tables->longs, (struct option){ 0 });
	buffer_append_string(&tables->letters, "h");
}

static const struct option_spec *find_spec(const struct option_spec *specs, int code)
{
	if (code >= PLAIN_CODE)
		return &specs[code % PLAIN_CODE];
	for (; specs->type; specs++)
		if (specs->letter == code)
			return specs;
	return NULL;
}

static const char *suggest_name(const struct option_spec *specs, const struct getopt_tables *tables,
				const char *word)
{
	AUTO_FREE string_list names = { 0 };
	const char *name = word + strspn(word, "-");
	AUTO_FREE char *typed = xstrndup(name, strcspn(name, "="));

	for (const struct option *known = tables->longs.items; known->name; known++) {
		if (known->val != HELP_CODE && find_spec(specs, known->val)->type == OPTION_REFUSED)
			continue;
		if (strcmp(known->name, typed) == 0)
			return known->name;
		vector_push(&names, known->name);
	}
	return text_suggest(typed, &names);
}

/* `rest` is argv from optind on: getopt has passed a long option, but not a word of letters. */
static struct error *unknown_option(const struct command *command, const struct option_spec *specs,
				    const struct getopt_tables *tables, char **rest)
{
	const char *meant = NULL;
	struct error *error;

	if (optopt) {
		error = error_usage("%s has no option -%c", command->name, optopt);
		/* A long option with one dash. */
		if (*rest && rest[0][0] == '-' && rest[0][1] == optopt && strlen(*rest) > 3)
			meant = suggest_name(specs, tables, *rest);
	} else {
		error = error_usage("%s has no option %.*s", command->name,
				    (int)strcspn(rest[-1], "="), rest[-1]);
		meant = suggest_name(specs, tables, rest[-1]);
	}
	if (meant)
		return error_advise(error, "Did you mean --%s?", meant);
	return error_advise(error, "`perfrig %s --help` lists the options.", command->name);
}

void options_visit(const struct command *command, struct option_visitor visitor)
{
	struct command visited = *command;
	AUTO_FREE char *name = xstrdup(command->name);

	visited.visitor = &visitor;
	error_destroy(command->run(&visited, 1, (char *[]){ name, NULL }));
}

struct error *options_parse(const struct command *command, const struct option_spec *specs,
			    int argc, char **argv, struct operands *operands)
{
	CLEANUP(release_tables) struct getopt_tables tables = { 0 };
	int code;

	if (command->visitor) {
		command->visitor->visit(command, specs, command->visitor->context);
		return error_of_kind(ERROR_ANSWERED, "visited");
	}
	buffer_append_string(&tables.letters, operands && operands->are_a_command ? "+:" : ":");
	build_tables(specs, &tables);
	optind = 0;
	while ((code = getopt_long(argc, argv, tables.letters.data, tables.longs.items, NULL)) >=
	       0) {
		const struct option_spec *spec = find_spec(specs, code);
		char *text = optarg;

		if (code == HELP_CODE || (code == 'h' && !spec))
			return print_help(command, specs);
		if (code == ':')
			return error_usage("%s needs a value", argv[optind - 1]);
		if (!spec && optopt >= HELP_CODE)
			return error_usage("%s takes no value", argv[optind - 1]);
		if (!spec)
			return unknown_option(command, specs, &tables, argv + optind);
		if (spec->type == OPTION_OPTIONAL && !text && optind < argc &&
		    argv[optind][0] != '-')
			text = argv[optind++];
		TRY(store(spec, code >= NEGATED_CODE, text));
	}
	if (operands) {
		operands->words = argv + optind;
		operands->count = argc - optind;
	} else if (optind < argc) {
		return error_advise(
			error_usage("%s does not take '%s'", command->name, argv[optind]),
			"For example: %s", command->example);
	}
	return NULL;
}
