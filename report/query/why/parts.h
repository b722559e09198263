/* Sets a ledger's slow intervals against its ordinary ones, in a story's parts and findings. */
#pragma once

#include "ledger.h"

/* The story must have its intervals. What the parts point to goes to `storage`. */
void story_compare(struct why_story *story, struct ledger *ledger, struct arena *storage);
