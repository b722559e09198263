/*
 * What the host asks of the agent. It travels as KEY=VALUE words, then "--" and a command.
 *
 * One row in a list below declares a recording option. The row makes the member of `struct
 * request`, its word for the agent, and its flag with help, man page and completion:
 *
 *	X(TYPE, member, "key", 'letter', "flag", "VALUE NAME", "help")
 *
 * A member that is zero is not sent, so an older agent only refuses an option that is in use.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

typedef VECTOR(uint32_t) id_list;

/* The member for each TYPE. */
typedef bool request_FLAG;
typedef uint64_t request_COUNT;
typedef uint64_t request_RATE;	/* in Hz, or REQUEST_MAX_RATE */
typedef uint64_t request_PAGES; /* also typed as a size, such as 4M */
typedef uint64_t request_BYTES; /* typed with a unit, such as 64M */
typedef double request_SECONDS; /* sent as nanoseconds */
typedef const char *request_TEXT;
typedef string_list request_TEXTS;
typedef id_list request_IDS;
typedef uint64_t request_SETS; /* a bit for each enum trace_set */

#define REQUEST_MAX_RATE UINT64_MAX

enum trace_set {
	TRACE_SCHED,
	TRACE_IRQ,
	TRACE_SYSCALLS,
	TRACE_POWER,
	TRACE_SET_COUNT,
};

extern const char *const trace_set_names[TRACE_SET_COUNT + 1]; /* NULL-terminated */

/* For `record`, `top` and `stat`. */
#define TARGET_OPTIONS(X)                                                                          \
	X(FLAG, whole_system, "system", 'a', "all-cpus", NULL,                                     \
	  "the whole system (the default without a command)")                                      \
	X(IDS, pids, "pid", 'p', "pid", "PID,...", "these processes")                              \
	X(IDS, tids, "tid", 't', "tid", "TID,...", "these threads")                                \
	X(TEXT, process_name, "process", 0, "process", "NAME", "every process with this name")     \
	X(TEXT, cpus, "cpus", 'C', "cpu", "LIST", "only these CPUs, such as 0,2-3")

/* For `record` and `top`. */
#define SAMPLING_OPTIONS(X)                                                                        \
	TARGET_OPTIONS(X)                                                                          \
	X(TEXTS, events, "events", 'e', "event", "EVENT,...",                                      \
	  "what to sample (default: cycles, else cpu-clock)")                                      \
	X(RATE, frequency, "frequency", 'F', "freq", "HZ|max",                                     \
	  "samples a second (default: 999; 199 on emulated boards)")                               \
	X(COUNT, period, "period", 'c', "count", "N", "sample every Nth event instead")            \
	X(PAGES, ring_pages, "ring-pages", 'm', "mmap-pages", "PAGES",                             \
	  "the size of each CPU's ring buffer")                                                    \
	X(SECONDS, duration_seconds, "duration-ns", 0, "duration", "SECONDS",                      \
	  "stop after this long")

/* For `record` alone. */
#define RECORD_ONLY_OPTIONS(X)                                                                     \
	X(FLAG, off_cpu, "off-cpu", 0, "off-cpu", NULL,                                            \
	  "also record where threads wait, and for how long (implies -g)")                         \
	X(SETS, trace_sets, "trace", 0, "trace", "sched,irq,syscalls,power",                       \
	  "also record these sets of tracepoints (sched implies --off-cpu)")                       \
	X(FLAG, switches, "switches", 0, "switch-events", NULL,                                    \
	  "record context switches (default; --no-switch-events does not)")                        \
	X(FLAG, no_inherit, "no-inherit", 'i', "no-inherit", NULL,                                 \
	  "leave out threads and children that start later")                                       \
	X(SECONDS, last_seconds, "last-ns", 0, "last", "SECONDS",                                  \
	  "keep only this much, on the device, until a trigger or the end")                        \
	X(TEXT, trigger, "trigger", 0, "trigger", "MARKER[:MS]",                                   \
	  "with --last: capture at this marker, or when its interval lasts this long")             \
	X(COUNT, captures, "captures", 0, "captures", "N",                                         \
	  "with --last: end after this many captures (default: 1)")                                \
	X(COUNT, memory_mb, "memory-mb", 0, "memory", "MB",                                        \
	  "with --last: the agent's budget of memory (default: 16)")

/* For recordings that stay on the device. */
#define STORE_OPTIONS(X)                                                                           \
	X(TEXT, store, "store", 0, "store", "DIR",                                                 \
	  "where the device keeps a detached recording (default: a place that outlasts a reboot)") \
	X(BYTES, max_size, "max-size", 0, "max-size", "SIZE",                                      \
	  "the most that detached recordings take there together (default: 256M)")

#define REQUEST_DEFAULT_MAX_SIZE (256 << 20)
#define REQUEST_DEFAULT_DETACHED_HOURS 24

/* These have no flag in `record`: the session works them out, or another command sets them. */
#define UNLISTED_FIELDS(X)                                                                         \
	X(RATE, default_frequency, "default-frequency")                                            \
	X(FLAG, kernel_chains, "kernel-chains")                                                    \
	X(FLAG, user_chains, "user-chains")                                                        \
	X(COUNT, stack_size, "stack")                                                              \
	X(FLAG, stack_may_grow, "stack-may-grow")                                                  \
	X(FLAG, per_thread, "per-thread") /* for CPU use */                                        \
	X(COUNT, runs, "runs")		  /* for counting */                                       \
	X(FLAG, counts_caches, "counts-caches")                                                    \
	X(TEXT, marker, "marker")		    /* to send, instead of recording */            \
	X(FLAG, awaits_interval, "awaits-interval") /* `trigger` came with :MS */                  \
	X(COUNT, interval_ns, "interval-ns")                                                       \
	X(TEXT, deploy_dir, "deploy-dir")                                                          \
	X(TEXTS, typed_words, "typed") /* these three are a detached recording's origin */         \
	X(TEXT, device_name, "device")                                                             \
	X(TEXT, programs, "programs")                                                              \
	X(COUNT, store_action, "store-action") /* see stored.h */                                  \
	X(TEXTS, stored_paths, "stored")                                                           \
	X(IDS, command_fds, "command-fd") /* the command's three standard streams, or none */

#define REQUEST_FIELDS(X)                                                                          \
	SAMPLING_OPTIONS(X) RECORD_ONLY_OPTIONS(X) STORE_OPTIONS(X) UNLISTED_FIELDS(X)
#define REQUEST_MEMBER(type, member, ...) request_##type member;

/* Zeros ask for the defaults. With no target and no command, the system is recorded. */
struct request {	      /* NOLINT(*.Padding): the order is that of the help */
	char *const *command; /* NULL-terminated, or NULL */
	REQUEST_FIELDS(REQUEST_MEMBER)
};

/* Appends the words, which borrow from the request and `storage`. */
void request_to_words(const struct request *request, struct arena *storage, string_list *words);
/* The request borrows from the NULL-terminated words. */
MUST_CHECK struct error *request_from_words(char *const *words, struct request *request);
void request_release(struct request *request);

/* 0 for a recording that has no time limit. */
uint64_t request_duration_ns(const struct request *request);
/* 0 for a recording that keeps everything. */
uint64_t request_window_ns(const struct request *request);

/* Of the budget of --memory, the agent needs this much for itself. The window gets the rest. */
#define REQUEST_AGENT_MB 5
#define REQUEST_DEFAULT_MEMORY_MB 16

static inline bool request_traces(const struct request *request, enum trace_set set)
{
	return request->trace_sets >> set & 1;
}

bool id_list_contains(const id_list *list, uint32_t id);
