// Which loops of a stage have iterations that never meet.
#ifndef STNC_PASSES_INDEPENDENCE_H
#define STNC_PASSES_INDEPENDENCE_H

#include "ir/walk.h"

// Loops that hold nothing but one another.
typedef struct {
    Symbols indices;
    Block loops; // for each index, the loop that binds it
    Block body;
    bool is_plain; // none of them has a journal, or is left by a `break`
} PerfectNest;

PerfectNest perfect_nest(Arena *arena, Block statements);
// The statements with one of the nest's indices left to an outer loop.
Block nest_without(const PerfectNest *nest, const Symbol *index);
// A block of one loop.
Block loop_over(Symbol *index, bool ordered, Span span, Block body);
// One loop for the values of the loop's last index that come before from..to, and those after.
Stmt *loop_round_part(const Stmt *loop, Expr *from, Expr *to);

// The subscript that decides whose an element is. In a sparse space that is the row's first index.
Expr *deciding_subscript(const Contents *contents, Expr *subscript);
// An axis on which all accesses to the cell have one subscript, which differs for each value of the
// index; or -1.
int separating_axis(const Contents *contents, const Symbol *cell, const Symbol *index);
// How the contents change a cell that they never read; OP_COUNT if they read it, or mix ways.
Op only_combiner(const Contents *contents, const Symbol *cell);
// Whether partial results for the scalar can be made apart and then combined.
bool is_total(const Contents *contents, const Symbol *cell);
// The cells that the contents write but do not declare.
Symbols outer_cells(const Contents *contents);

#endif
