// A reduction of a field that a loop carries moves to the end of the step before, which has just
// written that field and still has it in the cache. The first step gets it from before the loop.
#ifndef STNC_PASSES_TILE_ROTATE_H
#define STNC_PASSES_TILE_ROTATE_H

#include "ir/walk.h"

// Its data are the Passes.
RegionVisitor rotate_reductions;

#endif
