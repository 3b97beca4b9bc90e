// The values that loops and branches carry.
#ifndef STNC_PASSES_SIMPLIFY_CARRIED_H
#define STNC_PASSES_SIMPLIFY_CARRIED_H

#include "passes/simplify/simplify.h"

// All lists of values that may become the results of a `repeat` or branch.
typedef LIST(Exprs *) Handovers;

Handovers handovers_of(Arena *arena, Node *node);
void remove_carried(Arena *arena, Node *node, int position);

#endif
