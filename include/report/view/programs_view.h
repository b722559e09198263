/* Says which of the user's programs did not run. It comes first, since the rest may then mislead.
 */
#pragma once

#include <stdio.h>

#include "report/profile/profile.h"

/* Writes comments to `report`, unless that is NULL, and warns on standard error. */
void programs_view(FILE *report, const struct profile *profile);
