/* How far a profile's names and stacks can be trusted. All figures count samples. */
#pragma once

#include "report/profile/names.h"

/* A smaller share would read as 0.0%. */
#define LEAST_SHOWN_PERCENT 0.05

struct image_trust {
	struct image *image;
	uint64_t samples, unnamed;   /* of the samples whose leaf is in it */
	uint64_t by_tables, by_code; /* of the unnamed ones: how their function was found */
};

struct name_trust {
	const struct profile *profile;
	struct names *names;
	uint64_t samples, named;
	bool groups_by_function;
	/* Every image that holds a sample or a caller, those with the most unnamed samples first.
	 */
	VECTOR(struct image_trust) images;
};

struct name_trust name_trust_compute(const struct profile *profile, struct names *names);
/*
 * What lacks names in an image, as the subject of a sentence: "12.5% of samples", or its callers
 * where that share is too small to show. NULL if no sample has a frame there. The caller frees it.
 */
char *name_trust_unnamed_share(const struct name_trust *trust, const struct image_trust *image);
/* How many samples have a frame for which `is_marked` holds, by frame number. */
uint64_t samples_with_frames(const struct profile *profile, const bool *is_marked);
/* Whether another build was found in place of any of the images. */
bool name_trust_has_mismatch(const struct name_trust *trust);
void name_trust_release(struct name_trust *trust);
#define AUTO_NAME_TRUST CLEANUP(name_trust_release) struct name_trust

struct stack_fault {
	struct image *image;
	enum stack_end end; /* or why a guess was needed */
	bool is_guess;
	uint64_t samples;
};

/* A stack with a guessed frame counts as guessed, however it ends. */
struct stack_trust {
	uint64_t samples, complete, guessed, cut;
	VECTOR(struct stack_fault) faults; /* largest first */
};

struct stack_trust stack_trust_compute(const struct profile *profile);
void stack_trust_release(struct stack_trust *trust);
#define AUTO_STACK_TRUST CLEANUP(stack_trust_release) struct stack_trust
