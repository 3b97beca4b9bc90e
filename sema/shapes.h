// Shapes, and the types that spell them.
#ifndef STNC_SEMA_SHAPES_H
#define STNC_SEMA_SHAPES_H

#include "sema/checker.h"

// A scalar type, with axes or without.
typedef struct {
    Type scalar;
    Grid axes;
} FieldType;

// Every axis ends.
bool is_shaped(const Shape *shape);
// The number of elements if the extents are constants, else -1.
int64_t constant_volume(const Shape *shape);
// A row or column of a sparse space, or a wider slice of one.
bool is_sparse_line(const Shape *shape);
bool in_space(const Shape *shape, int axis);
// The shape of a point-by-point operation on two fields. Fails unless they can agree.
Shape join_shapes(Checker *checker, Span span, const Shape *a, const Shape *b);
void append_axis(Checker *checker, Span span, Shape *shape, Expr *extent);
void append_axes(Checker *checker, Span span, Shape *shape, const Shape *more);

// A symbol that stores such a field: its sparse space becomes one axis.
Symbol *storage_symbol(Checker *checker, SymbolKind kind, const char *name, Type type,
                       const Shape *shape);
// The indices into that storage, given the position of the point in the sparse space.
void storage_indices(const Shape *shape, Expr *const *indices, Expr *position, Expr **stored);

Type resolve_scalar_type(Checker *checker, AstName name);
// Adds an extent, or all axes of a grid with their rules.
void add_type_axis(Checker *checker, Grid *axes, const AstExpr *ast);
FieldType resolve_type(Checker *checker, const AstType *ast);
void require_valid_extents(Checker *checker, Span span, const char *name, const Shape *shape);

// The size of the set that the index is known to be an element of, or NULL.
Symbol *element_set(Expr *index);
// Refuses an element of one set on an axis of another.
void check_set(Checker *checker, Span span, const char *name, Expr *index, Expr *extent);

#endif
