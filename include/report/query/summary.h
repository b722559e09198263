/*
 * Where a recording's time went, in terms of the user's own code, and what to do next. Lists come
 * heaviest first and are whole: a view takes as much of each as it has room for.
 */
#pragma once

#include "report/query/hot_paths.h"
#include "report/query/measure.h"

struct named_share {
	const char *name;
	uint64_t period;
};

typedef VECTOR(struct named_share) share_list;

/* The threads that have one name, in the processes that have one name. */
struct thread_group {
	const char *process, *name;
	uint64_t period;
	uint32_t count;
	uint64_t cpu_ns, runnable_ns, blocked_ns, unknown_ns; /* of the busiest one; or all 0 */
};

/* A function and a line in it. */
struct code_place {
	const char *function;
	struct image *image;
	const char *file; /* NULL if unknown */
	uint32_t line;
};

/* Its time includes that of the library and kernel code that it called. */
struct hot_function {
	struct code_place place; /* with its hottest line */
	uint64_t period, line_period;
	struct named_share call; /* its dearest call into a library; the name may be NULL */
	bool is_users;		 /* Otherwise no frame of the user's was above it. */
};

struct wait {
	struct code_place place;
	const char *call, *cause; /* as "fclose" and "[syscall write]"; each may be NULL */
	uint32_t group;		  /* among the summary's threads */
	struct weight weight;
	bool is_for_cpu; /* It is all of its group's waits for a CPU, at the place with the most. */
};

/* Each is a whole sentence. The remedy may be NULL. */
struct summary_finding {
	const char *text, *remedy;
};

struct summary_trust {
	double named, complete, guessed, cut, lost; /* in percent of the samples */
	size_t wrong_files;
	bool is_damaged;
};

struct summary {
	const struct profile *profile;
	struct measure measure;
	struct weight whole;  /* what shares are shares of; the idle task is left out */
	const char *subject;  /* a command, "the whole system", or a process's name */
	uint64_t duration_ns; /* 0 if unknown */
	uint64_t cpu_ns;      /* the same; also where only a part of the time is summarised */
	uint64_t runnable_ns; /* in all threads, waiting for a CPU */
	bool is_whole_system, is_filtered;

	VECTOR(struct thread_group) threads;
	share_list libraries;
	share_list calls; /* into libraries and the kernel, from all of the user's code */
	VECTOR(struct hot_function) functions;
	/* The user's function with most samples of its own, and annotate's word for it; or NULL. */
	const char *most_sampled, *to_annotate;
	struct hot_paths paths;	   /* empty without call graphs */
	VECTOR(struct wait) waits; /* Those of threads that hardly ran come last. */

	struct summary_trust trust;
	VECTOR(struct summary_finding) alerts; /* These make all the rest misleading. */
	struct summary_finding advice;	       /* the one that matters most; its text may be NULL */
	struct string_table strings;
};

/*
 * The profile needs its stacks and timeline, and the names need lines and inline frames.
 * They must outlive the result.
 */
struct summary summary_compute(const struct profile *profile, struct names *names,
			       const struct filter *filter);

/* An image's short name, but one "[kernel]" and one "[JIT]". */
const char *summary_library_name(const struct image *image);

void summary_release(struct summary *summary);
#define AUTO_SUMMARY CLEANUP(summary_release) struct summary
