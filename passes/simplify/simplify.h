// The steps of `simplify`.
#ifndef STNC_PASSES_SIMPLIFY_SIMPLIFY_H
#define STNC_PASSES_SIMPLIFY_SIMPLIFY_H

#include "passes/passes.h"

// Writes out loops over components, so that their tables and lists fold. Returns how many.
int unroll_stage(Node *stage);
// Turns a `forall` of branches, variables and accumulations into one formula for each element that
// it writes, if that is possible.
void reduce_to_formulas(Node *stage);
// Gives the points next to an end formulas of their own, where that makes all their reads near
// ones. Returns whether it did, and appends to `before` what then has to be checked there.
bool unfold_edges(Node *stage, Nodes *before);
// Stops loops and branches from carrying values that they do not change.
void drop_unchanged_values(Kernel *kernel);
RegionVisitor lift_invariant_requirements;
// Whether it calls a kernel, may fail, or adds points to a space.
bool node_has_effect(Arena *arena, Node *node);
// Returns the number of stages that went.
int drop_dead_code(Kernel *kernel);

#endif
