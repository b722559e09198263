/* The recording that a command reads when it is given none. */
#pragma once

struct default_input {
	const char *recording;
	const char *symfs; /* the one that belongs to it, or NULL */
};

/* ./perf.data, or else what perf.mk last recorded. It says so if it takes the second. */
struct default_input default_input_find(void);
