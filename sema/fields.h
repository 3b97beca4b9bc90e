// Fields as recipes: each gives a scalar expression for any indices.
#ifndef STNC_SEMA_FIELDS_H
#define STNC_SEMA_FIELDS_H

#include "sema/checker.h"

// Gives the element at `indices`. `span` is the place that asks for it.
typedef Expr *Recipe(Checker *checker, const Field *field, Expr *const *indices, Span span);

struct Field {
    Type type;
    Shape shape;
    Recipe *recipe;
    const void *data; // for the recipe
    const char *name;
    // A named field ends at its shape, and has these rules beyond. Its recipe sees only indices
    // inside. An unnamed field, with NULL here, extends by its recipe.
    const Walls *walls;
    // Where the elements lie, if they are stored.
    Symbol *symbol;
    Snapshot *snapshot;
};

Field *field_new(Checker *checker, Field field);
Expr *read_field(Checker *checker, const Field *field, Expr *const *indices, Span span);
// A scalar is the same at all indices.
Expr *read_value(Checker *checker, Value value, Expr *const *indices, Span span);

// Combines one scalar from each operand.
typedef Expr *Combiner(Checker *checker, Span span, const void *how, Exprs operands);
// Applies it to scalars at once, and to fields point by point.
Value lift(Checker *checker, Span span, Combiner *combine, const void *how, Values operands);

// The field along the axes whose index is NULL.
Field *slice_field(Checker *checker, const Field *field, Expr *const *indices);
// The items along a new first axis.
Field *stack_values(Checker *checker, Span span, Values items);
// The field whose elements are computed after running a block.
Field *field_after_block(Checker *checker, Block block, const Field *field);

// The index, checked against the ends of the axis that `open` marks.
Expr *checked_index(Checker *checker, Site site, Expr *index, Expr *extent, const bool open[2]);

#endif
