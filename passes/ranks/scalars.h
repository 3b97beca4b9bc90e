// Scalars between stages that read fields, as in `if u[0, 0] > 1`. All ranks must come to the same
// value, so each becomes a stage, which fetches what it needs.
#ifndef STNC_PASSES_RANKS_SCALARS_H
#define STNC_PASSES_RANKS_SCALARS_H

#include "passes/passes.h"

// For those that read what ranks cut.
void make_scalars_stages(Program *program);

#endif
