// Which chains ranks can share.
#ifndef STNC_PASSES_RANKS_CHAINS_H
#define STNC_PASSES_RANKS_CHAINS_H

#include "ir/ranks.h"

// Why its stages must stay plain loops, or NULL.
const char *chain_objection(Program *program, const Chain *chain, bool for_device);

#endif
