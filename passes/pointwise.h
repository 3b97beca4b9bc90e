// The form of stage that fusion and tiling work on: at each point of a box, formulas of older
// fields are stored at that point.
#ifndef STNC_PASSES_POINTWISE_H
#define STNC_PASSES_POINTWISE_H

#include "ir/stage.h"

typedef struct {
    Symbols indices; // none for a stage without a loop
    Block writes;    // plain; each subscript is one of the indices, or the same at all points
} Pointwise;

bool as_pointwise(const Node *node, Pointwise *view);
// The same for a stage that only combines one formula over a box, into a float or an i64.
bool as_reduction(const Node *node, Pointwise *view);
// The number of axes that a stage loops over, or 0 if it has neither form.
int loop_rank(const Node *node);
// Makes these the stage's statements.
void set_pointwise(Node *stage, Span span, Pointwise view);

// Whether each index stands once, bare, and the other subscripts are the same at all points.
bool is_own_point(Exprs subscripts, Symbols indices);
bool same_subscripts(Expr *const *a, Expr *const *b, int rank);
// Whether the two have different constants on some axis.
bool surely_apart(Expr *const *a, Expr *const *b, int rank);
// Whether the writes leave no element of the cell out.
bool writes_cover(Pointwise view, const Symbol *cell);
bool same_layout(const Symbol *a, const Symbol *b);

#endif
