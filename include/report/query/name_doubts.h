/* What may be wrong with, or missing from, the names that a profile does have. */
#pragma once

#include "report/profile/names.h"

struct name_doubt {
	char *text; /* a whole sentence */
	const char *remedy;
	double own_percent; /* of the samples whose leaf it concerns */
};

/* So much time under a name that may be another's could be the whole answer. */
static inline bool name_doubt_misleads(const struct name_doubt *doubt)
{
	return doubt->own_percent >= 10;
}

struct name_doubts {
	VECTOR(struct name_doubt) list;
};

/* Call it after the frames were shown: only then is it known which inlined functions were wanted.
 */
struct name_doubts name_doubts_find(const struct profile *profile, struct names *names);
void name_doubts_release(struct name_doubts *doubts);
#define AUTO_NAME_DOUBTS CLEANUP(name_doubts_release) struct name_doubts
