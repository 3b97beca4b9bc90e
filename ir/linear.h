// Quick facts about integer expressions, from their linear form and from intervals.
// They settle most bounds as expressions are built; sema asks isl about the rest.
#ifndef STNC_IR_LINEAR_H
#define STNC_IR_LINEAR_H

#include "ir/expr.h"

enum { MAX_TERMS = 12 };

// No size or extent is larger, which lets sums of indices be printed as plain C.
#define MAX_EXTENT (INT64_C(1) << 48)

// constant + the sum of factor * atom
typedef struct {
    int64_t constant;
    int count;
    struct {
        int64_t factor;
        Expr *atom;
    } terms[MAX_TERMS];
} Linear;

// Fails if the form would overflow or have too many terms.
bool linear_of(Expr *expr, Linear *form);
// Whether a - b is a constant, and which.
bool constant_difference(Expr *a, Expr *b, int64_t *difference);
bool same_extent(Expr *a, Expr *b);
// True only if a + gap <= b wherever both are defined.
bool surely_at_most(Expr *a, int64_t gap, Expr *b);

// Sets `least` and `most` from the operands'.
void bound_expr(Expr *expr);

// An operation on integers that is known not to wrap.
static inline bool expr_is_bounded(const Expr *expr) {
    return expr->least > INT64_MIN && expr->most < INT64_MAX;
}

#endif
