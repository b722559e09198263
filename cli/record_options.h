/* What to record: the options that `record` and `top` share. */
#pragma once

#include "device_options.h"
#include "record/session/session.h"

/* Start from all zeros. After record_options_parse, `device` and `session` are ready for use. */
struct record_options {
	struct device_options device;
	struct session_options session;
	const char *call_graph;
	bool wants_call_graph;
	char **typed_words;
};

struct error *record_options_read_ids(const char *flag, char *text, void *ids);
struct error *record_options_read_rate(const char *flag, char *text, void *rate);
struct error *record_options_read_pages(const char *flag, char *text, void *value);
struct error *record_options_read_bytes(const char *flag, char *text, void *value);
struct error *record_options_read_sets(const char *flag, char *text, void *sets);

/* How each TYPE of perfdata/wire/request.h is read from the command line. */
#define READ_AS_FLAG .type = OPTION_FLAG
#define READ_AS_COUNT .type = OPTION_COUNT
#define READ_AS_SECONDS .type = OPTION_SECONDS
#define READ_AS_TEXT .type = OPTION_STRING
#define READ_AS_TEXTS .type = OPTION_REPEATED
#define READ_AS_IDS .type = OPTION_PARSED, .parse = record_options_read_ids
#define READ_AS_RATE .type = OPTION_PARSED, .parse = record_options_read_rate
#define READ_AS_PAGES .type = OPTION_PARSED, .parse = record_options_read_pages
#define READ_AS_BYTES .type = OPTION_PARSED, .parse = record_options_read_bytes
#define READ_AS_SETS .type = OPTION_PARSED, .parse = record_options_read_sets

/* Makes a row of those lists an option. These macros fill a variable called `recording`. */
#define REQUEST_OPTION(type_, member, key, letter_, name_, value_name_, help_)                     \
	{ READ_AS_##type_,                                                                         \
	  .letter = (letter_),                                                                     \
	  .name = (name_),                                                                         \
	  .value = &recording.session.request.member,                                              \
	  .value_name = (value_name_),                                                             \
	  .help = (help_) },

#define CALL_GRAPH_OPTIONS                                                                         \
	OPTION(FLAG, 'g', "call-graphs", &recording.wants_call_graph, NULL,                        \
	       "the same as --call-graph auto"),                                                   \
		OPTION(STRING, 0, "call-graph", &recording.call_graph, "auto|fp|dwarf[,BYTES]",    \
		       "how to record callers")

#define RECORD_OPTIONS                                                                             \
	DEVICE_OPTIONS(&recording.device), SAMPLING_OPTIONS(REQUEST_OPTION) CALL_GRAPH_OPTIONS

/* Parses with `specs`, which hold RECORD_OPTIONS, takes the command, and checks it all. */
MUST_CHECK struct error *record_options_parse(const struct command *command,
					      const struct option_spec *specs, int argc,
					      char **argv, struct record_options *options);
void record_options_release(struct record_options *options);
#define AUTO_RECORD_OPTIONS CLEANUP(record_options_release) struct record_options
