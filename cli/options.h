/* One table for each command drives parsing, checking, help and suggestions. */
#pragma once

#include "base/buffer.h"
#include "base/option_switch.h"
#include "base/vector.h"
#include "command.h"

enum option_type {
	OPTION_END,
	OPTION_FLAG,	 /* bool; --no-NAME clears it */
	OPTION_SWITCH,	 /* enum option_switch, for a flag whose default depends on other things */
	OPTION_STRING,	 /* const char * */
	OPTION_OPTIONAL, /* const char *: "" when given with no value, like perf report's -g */
	OPTION_REPEATED, /* string_list, one for each use; the command frees the list */
	OPTION_COMMAS,	 /* string_list, split at commas too */
	OPTION_COUNT,	 /* uint64_t above 0 */
	OPTION_NUMBER,	 /* double, not negative */
	OPTION_SECONDS,	 /* double above 0 */
	OPTION_CHOICE,	 /* an enum: the index in `choices` */
	OPTION_PARSED,	 /* whatever `parse` makes of the text */
	OPTION_REFUSED,	 /* a flag of perf's that is not supported; `help` says what to use */
};

struct option_spec {
	enum option_type type;
	char letter;	  /* or 0 */
	const char *name; /* without the dashes */
	void *value;
	const char *value_name;
	const char *help;	    /* NULL hides the option, as for an alias */
	const char *const *choices; /* NULL-terminated */
	struct error *(*parse)(const char *flag, char *text, void *value);
};

#define OPTION(type_, letter_, name_, value_, value_name_, help_)                                  \
	{                                                                                          \
		.type = OPTION_##type_, .letter = (letter_), .name = (name_), .value = (value_),   \
		.value_name = (value_name_), .help = (help_)                                       \
	}
#define CHOICE_OPTION(letter_, name_, value_, choices_, help_)                                     \
	{                                                                                          \
		.type = OPTION_CHOICE, .letter = (letter_), .name = (name_), .value = (value_),    \
		.help = (help_), .choices = (choices_)                                             \
	}
#define REFUSED_OPTION(letter_, name_, advice_) OPTION(REFUSED, letter_, name_, NULL, NULL, advice_)
#define FORMAT_OPTION(format_)                                                                     \
	CHOICE_OPTION(0, "format", format_, table_format_names, "output format")
#define END_OF_OPTIONS                                                                             \
	{                                                                                          \
		.type = OPTION_END                                                                 \
	}

struct operands {
	char **words; /* NULL-terminated */
	size_t count;
	/* Set by the caller: options end at the first operand, since a command to run starts there.
	 */
	bool are_a_command;
};

/* With `operands` NULL, any operand is an error. --help prints and gives ERROR_ANSWERED. */
MUST_CHECK struct error *options_parse(const struct command *command,
				       const struct option_spec *specs, int argc, char **argv,
				       struct operands *operands);

struct option_visitor {
	void (*visit)(const struct command *command, const struct option_spec *specs,
		      void *context);
	void *context;
};

/* Shows a command's table to the visitor, and does nothing else of the command. */
void options_visit(const struct command *command, struct option_visitor visitor);

/* Whether help, the manual and completion show it. */
bool option_is_listed(const struct option_spec *spec);
bool option_is_flag(const struct option_spec *spec);
/* Appends what follows the option's name in help, such as " FILE" or " text|tsv", if anything. */
void option_append_value(struct buffer *text, const struct option_spec *spec);

/* Finds `word` in NULL-terminated choices. The error for any other lists them. */
MUST_CHECK struct error *options_choose(const char *what, const char *word,
					const char *const *choices, unsigned int *index);
