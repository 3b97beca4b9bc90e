// A sum, or a chain of `min` or of `max`, as a list of terms that can be put together in a better
// order.
#ifndef STNC_PASSES_FACTOR_TERMS_H
#define STNC_PASSES_FACTOR_TERMS_H

#include "ir/stage.h"

typedef struct {
    Expr *value;
    Expr *weight; // optional; the same at all points
    bool is_negative;
    bool is_late; // a recurrence waits for it
} Term;

typedef LIST(Term) Terms;

// Takes the sign and the weight off an operand of a sum.
Term term_of(Expr *operand, bool is_negative);
// `op` is OP_ADD, OP_MIN or OP_MAX.
Expr *join_terms(Op op, Terms terms);

#endif
