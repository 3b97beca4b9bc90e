// A coefficient that differs from lane to lane only through a few tests of the index, as a wall's
// loss does, is computed once for each outcome and then chosen. That keeps its f64 and i64
// arithmetic, and its divisions, out of the vectors.
#ifndef STNC_PASSES_INTERIOR_CASES_H
#define STNC_PASSES_INTERIOR_CASES_H

#include "ir/chain.h"

void split_into_cases(Program *program, Group *group);

#endif
