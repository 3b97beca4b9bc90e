// Bounds on a subscript, as formulas that a rank evaluates before it runs a stage.
#ifndef STNC_PASSES_RANKS_INTERVALS_H
#define STNC_PASSES_RANKS_INTERVALS_H

#include "ir/walk.h"

// Both ends are included.
typedef struct {
    Expr *low, *high;
} Interval;

// What is known at a place in a stage. Each scope narrows one symbol of the scope round it.
typedef struct Scope {
    const struct Scope *outer;
    const Symbol *symbol;
    Interval interval;
    Expr *condition; // if it is false, the place is never reached
    bool is_exact;   // if it is true, the place is reached for all values of the loops' indices
    int *budget;     // of further scopes for conditions
} Scope;

Scope *scope_new(Program *program);
const Scope *scope_of_loop(const Scope *outer, const Symbol *index);
// For a private scalar that keeps its first value.
const Scope *scope_of_value(const Scope *outer, const Symbol *cell, Expr *value);
// Where something may or may not be evaluated.
const Scope *scope_unsure(const Scope *outer);
// Where the condition has that value.
const Scope *scope_assuming(const Scope *outer, Expr *condition, bool holds);

Interval interval_of(const Scope *scope, Expr *expr);
// What a rule makes of the indices, or more; not yet cut off at the axis's ends.
Interval interval_folded(Interval indices, Rule rule, Expr *extent);

#endif
