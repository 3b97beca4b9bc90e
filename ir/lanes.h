// Loops whose iterations run in the lanes of vectors.
//
// In such a loop each private scalar has a value for each lane. Its inner loops and branches are
// the same for all lanes; what differs is chosen by expressions, of which both ways are computed.
#ifndef STNC_IR_LANES_H
#define STNC_IR_LANES_H

#include "ir/walk.h"

bool varies_in_lanes(const Symbol *index, const Expr *expr);
// Whether the lanes' elements of a field lie side by side.
bool is_contiguous(const Symbol *index, const Symbol *field, Expr *const *subscripts);
// What each iteration of a body evaluates, whatever it chooses.
Contents certain_values(Arena *arena, Block body);

#endif
