// The parts of the pass `lanes`; see ir/lanes.h.
#ifndef STNC_PASSES_LANES_H
#define STNC_PASSES_LANES_H

#include "ir/lanes.h"
#include "ir/mesh.h"

typedef struct {
    Symbol *index;
    Expr *row, *rows; // in a slice: the lane's row, and the size of its set
} Lane;

// masks.c

// A copy of the body without what branches by lane, where that can be done. A sliced row takes as
// many steps as its slice has.
Block mask_body(Rewriter *substitution, Lane *lane, Block body);
// The value that a write combines if the condition holds, and otherwise one that changes no bit.
// NULL if there is no such value.
Expr *masked_operand(const Stmt *write, Expr *condition, Expr *value);

// fitness.c

typedef struct {
    bool fits;
    bool is_scattered; // some access is not contiguous
    int lane_bytes;
} Fitness;

Fitness lane_fitness(const Lane *lane, Block body);
// Whether the element exists whatever the conditions round the access are.
bool is_always_inside(const Lane *lane, const Symbol *field, Expr *const *subscripts);

// terms.c

// An owner's loop over its rows as batches, whose terms are computed in lanes and then added in
// order; or NULL.
Stmt *batch_terms(const Stmt *loop);

#endif
