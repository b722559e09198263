/* The options that every command that reads a recording shares. */
#pragma once

#include "options.h"
#include "report/view/pager.h"
#include "workflow/analysis.h"

/* `sources` points to a struct image_sources. */
#define SYMBOL_OPTIONS(sources)                                                                    \
	OPTION(STRING, 0, "symfs", &(sources)->symfs, "DIR", "where the device's binaries are"),   \
		OPTION(STRING, 'k', "vmlinux", &(sources)->vmlinux, "FILE",                        \
		       "the device's kernel"),                                                     \
		OPTION(STRING, 0, "kallsyms", &(sources)->kallsyms, "FILE",                        \
		       "a copy of the device's /proc/kallsyms"),                                   \
		OPTION(STRING, 0, "proguard-mapping-file", &(sources)->proguard_mapping, "FILE",   \
		       "the mapping.txt that restores Java and Kotlin names")

extern const char *const cpu_state_names[], *const colour_names[], *const unnamed_names[];

#define COLOUR_OPTION(choice)                                                                      \
	CHOICE_OPTION(0, "stdio-color", choice, colour_names, "when to use colour")

#define INPUT_OPTION(analysis)                                                                     \
	OPTION(STRING, 'i', "input", &(analysis)->input, "FILE",                                   \
	       "the recording (perf.data), or - for standard input")

#define UNNAMED_OPTION(analysis)                                                                   \
	CHOICE_OPTION(0, "unnamed", &(analysis)->naming.unnamed, unnamed_names,                    \
		      "what to group code with no name by")

#define STRICT_OPTION(analysis)                                                                    \
	OPTION(FLAG, 0, "strict", &(analysis)->is_strict, NULL,                                    \
	       "exit with 3 on damage or a mismatched binary")

#define EVENT_FILTER_OPTIONS(analysis)                                                             \
	OPTION(COMMAS, 0, "event", &(analysis)->filter.events, "EVENT,...", "only these events"),  \
		CHOICE_OPTION(0, "cpu-state", &(analysis)->loading.cpu_state, cpu_state_names,     \
			      "running or waiting time of an --off-cpu recording, or both in one")

#define CODE_FILTER_OPTIONS(filter)                                                                \
	OPTION(COMMAS, 'd', "dsos", &(filter)->dsos, "NAME,...", "only these libraries"),          \
		OPTION(COMMAS, 'S', "symbols", &(filter)->symbols, "NAME,...",                     \
		       "only these functions"),                                                    \
		OPTION(COMMAS, 0, "symbol", &(filter)->symbols, "NAME,...", NULL),                 \
		OPTION(STRING, 0, "symbol-filter", &(filter)->symbol_part, "TEXT",                 \
		       "only functions whose name holds TEXT")

#define COMM_FILTER_OPTION(filter)                                                                 \
	OPTION(COMMAS, 'c', "comms", &(filter)->comms, "NAME,...", "only these commands")

#define TASK_FILTER_OPTIONS(filter)                                                                \
	COMM_FILTER_OPTION(filter),                                                                \
		OPTION(COMMAS, 0, "pid", &(filter)->pids, "PID,...", "only these processes"),      \
		OPTION(COMMAS, 0, "tid", &(filter)->tids, "TID,...", "only these threads")

#define ALL_TASKS_OPTION(analysis)                                                                 \
	OPTION(FLAG, 0, "all-tasks", &(analysis)->loading.all_tasks, NULL,                         \
	       "also what --trace recorded outside the target")

#define MARKER_FILTER_OPTIONS(filter)                                                              \
	OPTION(REPEATED, 0, "marker", &(filter)->markers, "NAME",                                  \
	       "only the intervals with this name"),                                               \
		OPTION(NUMBER, 0, "marker-min", &(filter)->marker_min_ms, "MS",                    \
		       "of those, only the ones that last this long")

#define ANALYSIS_OPTIONS(analysis)                                                                 \
	INPUT_OPTION(analysis), SYMBOL_OPTIONS(&(analysis)->loading.sources),                      \
		OPTION(SWITCH, 0, "inline", &(analysis)->inline_frames, NULL,                      \
		       "show inlined functions as frames (default)"),                              \
		OPTION(SWITCH, 0, "guess", &(analysis)->guess, NULL,                               \
		       "scan the stack where nothing else finds a caller (default)"),              \
		OPTION(SWITCH, 0, "demangle", &(analysis)->demangle, NULL,                         \
		       "demangle C++ and Rust names (default)"),                                   \
		OPTION(FLAG, 0, "show-art-frames", &(analysis)->loading.show_art_frames, NULL,     \
		       "keep the frames of Android's runtime between Java methods"),               \
		OPTION(COUNT, 0, "max-stack", &(analysis)->loading.max_depth, "N",                 \
		       "keep only the N innermost frames"),                                        \
		UNNAMED_OPTION(analysis), STRICT_OPTION(analysis),                                 \
		OPTION(FLAG, 'f', "force", &(analysis)->is_forced, NULL, NULL),                    \
		EVENT_FILTER_OPTIONS(analysis), TASK_FILTER_OPTIONS(&(analysis)->filter),          \
		ALL_TASKS_OPTION(analysis), MARKER_FILTER_OPTIONS(&(analysis)->filter),            \
		OPTION(COMMAS, 'C', "cpu", &(analysis)->filter.cpus, "CPU,...",                    \
		       "only these CPUs, such as 0,2-3"),                                          \
		CODE_FILTER_OPTIONS(&(analysis)->filter),                                          \
		OPTION(STRING, 0, "time", &(analysis)->filter.time, "START,STOP",                  \
		       "only this time, in seconds or as 10%-20%")
