// How ranks share a stage on a grid. Along each dimension, either all of its writes lie in loops
// that each rank runs over its own indices, or each rank runs it all and keeps its own writes.
#ifndef STNC_PASSES_RANKS_SPANS_H
#define STNC_PASSES_RANKS_SPANS_H

#include "passes/ranks/accesses.h"

// A rank takes the values of the index at which the place is its own.
typedef struct {
    const Stmt *loop;
    Symbol *index;
    Place place;
} Anchor;

typedef struct {
    LIST(Anchor) anchors;
    LIST(CutAxis) spanned;
    Exprs far_reads;     // that may lie in another rank's block
    Objection objection; // a result is read back across the cut
    LIST(int) gathered;  // dimensions along which a loop that is not narrowed reads or writes
} Spans;

Spans find_spans(const Work *work);
bool is_spanned(const Spans *spans, int dimension);

#endif
