// Fields whose elements lie in memory, and computing a recipe into memory.
#ifndef STNC_SEMA_STORAGE_H
#define STNC_SEMA_STORAGE_H

#include "sema/fields.h"

// A named field over a symbol, or over a variable's snapshot.
Field *stored_field(Checker *checker, const char *name, Symbol *symbol, const Shape *shape,
                    const Walls *walls);
Field *snapshot_field(Checker *checker, Snapshot *snapshot);
// The symbol to read a stored field from, here and now.
Symbol *storage_to_read(Checker *checker, const Field *field, Expr *const *indices, Span span);

// The scalar as it is stored under that name and type. Refuses what needs a cast.
Expr *stored_as(Checker *checker, Span span, const char *name, Expr *value, Type type);
// Refuses a field that cannot be assigned to that shape.
void check_fits(Checker *checker, Span span, Value value, const Shape *shape);

// A symbol that holds the value with this type and shape: between stages the value's own if it has
// one, else the result of a new stage; inside a stage a new private cell.
Symbol *materialise(Checker *checker, Span span, const char *name, Value value, Type type,
                    const Shape *shape);
// The value as a named field of this type and shape.
Field *name_field(Checker *checker, Span span, const char *name, Value value, Type type,
                  Shape shape, const Walls *walls);
// The same for a field over a row or column of a sparse space, which keeps just those points.
Field *name_line(Checker *checker, Span span, const char *name, const Field *line);
// In a variable, such a row or column is stored densely.
Shape storable_shape(Shape shape);

#endif
