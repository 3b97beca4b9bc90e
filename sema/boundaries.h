// Boundary rules: from their text to walls, and reads that may pass those walls.
#ifndef STNC_SEMA_BOUNDARIES_H
#define STNC_SEMA_BOUNDARIES_H

#include "sema/fields.h"

// No rule at any end.
extern const Walls no_walls;

const Walls *resolve_rule(Checker *checker, const AstExpr *rule, int rank);
// A read of a named field at any indices.
Expr *read_within_walls(Checker *checker, const Field *field, Expr *const *indices, Span span);

#endif
