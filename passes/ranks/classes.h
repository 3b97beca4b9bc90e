// Classes of axes that are cut alike: those that one value flows through, which must be, and those
// that share a size or an index, which then meet on one rank.
#ifndef STNC_PASSES_RANKS_CLASSES_H
#define STNC_PASSES_RANKS_CLASSES_H

#include "passes/ranks/accesses.h"

typedef struct {
    Program *program;
    Arena *arena;
    LIST(int) parents;
    GHashTable *first_node; // a field, an index or a key -> 1 + the node of its first axis
    Symbols fields;
    LIST(Objection) misfits; // axes that flow into one of another kind
    LIST(int) timed;         // nodes of the axes that a `repeat` counts along
} Classes;

Classes find_classes(Program *program);
int class_of(Classes *classes, const Symbol *field, int axis);
// Whether some field of the class is a record of steps, along this axis.
bool is_time_axis(Classes *classes, const Symbol *field, int axis);
// The one size that an extent is made of; for the points of a sparse space, that of its rows.
// Otherwise the extent if it is a long constant, or NULL.
Expr *length_of(Expr *extent);
// The set whose elements, or whose rows' points, the extent counts; or NULL.
Symbol *set_behind(const Expr *extent);

#endif
