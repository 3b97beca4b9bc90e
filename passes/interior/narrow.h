// Bounds for the integers in a chain's layers, from the formulas that write them. A field of bytes
// that a step fills with 0 and 1 can then be summed in lanes of a byte.
#ifndef STNC_PASSES_INTERIOR_NARROW_H
#define STNC_PASSES_INTERIOR_NARROW_H

#include "ir/chain.h"

// Makes the rewriter put symbols with bounds in place of the group's reads. Returns whether any
// are.
bool narrow_reads(const Chain *chain, Group *group, Rewriter *rewriter);

#endif
