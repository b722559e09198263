/* A call tree that tells of the user's own code, and the few rows of it that fit on a screen. */
#pragma once

#include "report/query/call_tree.h"

enum step_kind {
	STEP_PROCESS,
	STEP_CUT,      /* The callers above it are missing. */
	STEP_FUNCTION, /* the user's */
	STEP_UNNAMED,  /* all of the unnamed code of one of the user's binaries */
	STEP_CALL,     /* the call by which the user's code entered a library or the kernel */
	STEP_DEEP,     /* where such a call spent its time; the frames between are left out */
};

/* Functions are one step if their short names, and their binaries' names, are the same. */
struct step {
	enum step_kind kind;
	const char *name;
	struct image *image; /* NULL for what is not a binary's code */
};

struct path_marks {
	uint64_t guessed_period; /* of the stacks in which this frame was guessed */
	bool is_recursive;	 /* Calls that came back to it are counted here. */
};

/* The roots are processes. Labels are numbers of steps. */
struct hot_paths {
	struct call_tree tree;
	VECTOR(struct path_marks) marks; /* by node */
	VECTOR(struct step) steps;
};

/* A run of calls that hardly forks, from the node `first` down to the node `last`. */
struct path_row {
	uint32_t first, last;
	uint32_t depth;
	bool is_last; /* No sibling follows. */
};

typedef VECTOR(struct path_row) path_row_list;

/* The heaviest paths, depth first, in at most `max_rows` rows. The caller frees the items. */
path_row_list hot_paths_prune(const struct hot_paths *paths, uint64_t whole_period,
			      size_t max_rows);

void hot_paths_release(struct hot_paths *paths);
