// Adding to the IR at the checker's place: nodes between stages, statements inside one.
#ifndef STNC_SEMA_EMIT_H
#define STNC_SEMA_EMIT_H

#include "sema/checker.h"

static inline bool in_stage(const Checker *checker) {
    return checker->at.block != NULL;
}

Node *emit_node(Checker *checker, Node node);
Stmt *emit_stmt(Checker *checker, Stmt stmt);

// Statements go to `block` until it is closed with the block that this returns.
Block *open_block(Checker *checker, Block *block);
void close_block(Checker *checker, Block *outer);

// Declares a private cell with that first value.
Symbol *emit_cell(Checker *checker, Span span, Symbol *cell, Expr *value);
// The scalar's value of this moment, in a form that no later write changes.
Expr *pin(Checker *checker, Span span, const char *name, Expr *value);
// The same for a scalar that a field's recipe will keep. Other values pass through.
Value pin_value(Checker *checker, Span span, Value value);

// A check at this place.
const Site *site_here(Checker *checker, Site site);
// Makes the call fail unless the condition on shapes holds. `format` has a {} for each value.
void require_sizes(Checker *checker, Span span, Expr *condition, const char *format,
                   Expr *const *values);

// A scalar of which only the type is known.
Expr *unknown_scalar(Checker *checker, Type type);

#endif
