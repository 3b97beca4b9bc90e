// Rewrites a body on the assumption that it runs away from all boundaries, and collects the
// conditions under which it does.
#ifndef STNC_PASSES_INTERIOR_ASSUME_H
#define STNC_PASSES_INTERIOR_ASSUME_H

#include "ir/walk.h"

typedef struct {
    Symbols indices;
    Expr *from[MAX_RANK], *to[MAX_RANK]; // for each of those; NULL where nothing is assumed
    // For a plain loop, the condition on the indices outside it; NULL if there may be none.
    Expr *holds;
    int first_inner; // symbols from this id on are bound inside the body, so no condition may name
                     // them
    bool has_assumed;
} Assumptions;

Rewriter assuming_rewriter(Program *program, Assumptions *assumptions);

#endif
