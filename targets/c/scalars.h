// Expressions and statements as scalar C.
#ifndef STNC_TARGETS_C_SCALARS_H
#define STNC_TARGETS_C_SCALARS_H

#include "targets/c/writer.h"

// Prints what computing the value takes, and returns a name, a literal, or a short index formula.
const char *print_scalar(Writer *writer, Expr *expr);
// An element of a field or cell, as something that can be assigned.
const char *print_element(Writer *writer, const Symbol *symbol, Expr *const *indices);
const char *element_text(Writer *writer, const Symbol *symbol, const char *const *indices);
// An operator's C text over the given operands.
const char *operator_text(Writer *writer, const Expr *expr, const char *const *operands);
const char *space_of(Writer *writer, const Space *space);
// The number of the row of a sparse space that has these leading indices.
const char *print_sparse_row(Writer *writer, const Space *space, Expr *const *indices);

// STN_PLUS, ...
const char *combiner_constant(Op op);

// Returns the mark that closes it.
int open_dense_loop(Writer *writer, const Symbol *index, bool is_vector);

typedef struct {
    int guard_mark, mark;
} OpenLoop;

// Of one of a loop's indices, with its guard.
OpenLoop open_loop(Writer *writer, const Stmt *loop, int level);
void close_loop(Writer *writer, OpenLoop open);

void print_statements(Writer *writer, Block block);
void print_requirement(Writer *writer, Span span, Expr *condition, Message message,
                       const char *status);

#endif
