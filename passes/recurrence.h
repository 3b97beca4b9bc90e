// An innermost sweep of one write, in which a point needs some of those just before it.
#ifndef STNC_PASSES_RECURRENCE_H
#define STNC_PASSES_RECURRENCE_H

#include "ir/walk.h"

// The points whose settled parts are computed together.
enum { RECURRENCE_STRIP = 16 };

typedef struct {
    const Stmt *write; // NULL if the loop is no such sweep
    Symbol *index;
    int axis;        // of the cell, along which it runs
    bool is_upwards; // on that axis
} Recurrence;

Recurrence recurrence_of(const Stmt *loop);
// Whether the expression may read what an earlier iteration of this one loop wrote.
bool waits_for_recurrence(const Recurrence *recurrence, Expr *expr);
// The largest parts of the formula that do not wait, and that are worth computing ahead.
Exprs settled_parts(const Recurrence *recurrence);

#endif
