/* What the explanations of each kind of image share. Each fills in the image's status. */
#pragma once

#include "private.h"

static inline void explain(struct image *image, enum image_verdict verdict, const char *reason,
			   const char *remedy)
{
	image->status.verdict = verdict;
	image->status.reason = reason;
	image->status.remedy = remedy;
}

/* Returns false if no file was turned down. */
bool explain_refusal(struct image *image, const struct binary *binary);
void explain_unproven(struct image *image, const char *path);
void explain_kernel(struct image *image, const struct binary *binary);
void explain_jit(struct image *image);
