// The interior of each innermost plain loop, marked for vectors where its iterations allow.
#ifndef STNC_PASSES_INTERIOR_LOOPS_H
#define STNC_PASSES_INTERIOR_LOOPS_H

#include "ir/stage.h"

typedef struct {
    int splits, vectors;
} Tally;

Tally split_interiors(Program *program, Block *statements);

#endif
