// The reads and writes of a stage, and the places along an axis that they touch.
#ifndef STNC_PASSES_RANKS_ACCESSES_H
#define STNC_PASSES_RANKS_ACCESSES_H

#include "ir/ranks.h"

// A stage, or its nest.
typedef struct {
    Program *program;
    Arena *arena;
    Block statements;
    Symbols cells; // that outlive it
    Contents contents;
} Work;

typedef struct {
    Symbol *field;
    Expr *const *subscripts;
    Expr *read; // NULL for a write
} Access;

typedef LIST(Access) Accesses;

// Along the points of a sparse space it is the row, where that is known.
typedef struct {
    CutAxis axis;
    Expr *subscript;
} Place;

// Why an axis cannot be cut.
typedef struct {
    Symbol *field; // NULL for no objection
    int axis;
    Span span;
    const char *reason;
} Objection;

Work work_new(Program *program, Block statements, Symbols cells);
Work work_of_stage(Program *program, const Node *stage);
// Of fields that outlive the stage, and of maps and sparse spaces.
Accesses accesses_in(const Work *work, const Contents *contents);
Place place_of(const Work *work, const Symbol *field, int axis, Expr *subscript);
bool same_axis(CutAxis a, CutAxis b);
// The one index that the subscript is a multiple of, plus what is the same throughout the stage; or
// NULL. `factor` receives the multiple.
Symbol *leading_index(Expr *subscript, int64_t *factor);
// So few values that an axis of them holds components, and is not cut.
bool is_short(const Expr *extent);
bool is_short_loop(const Symbol *index);

// Whether ranks may accumulate into their own copies of the cell, and combine those afterwards.
bool is_accumulated(const Work *work, const Symbol *cell);
// Whether the iterations of the loop share nothing that is private, and none ends the others.
bool iterations_stand_alone(const Work *work, const Stmt *loop);
bool writes_outer_cell(const Work *work, Block block);

#endif
