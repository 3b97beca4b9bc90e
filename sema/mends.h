// Advice that takes a search: through the standard library, or through the program's grids.
// Each gives NULL if it has none.
#ifndef STNC_SEMA_MENDS_H
#define STNC_SEMA_MENDS_H

#include "sema/checker.h"

// For a name that a standard module declares.
const char *mend_for_missing_use(Arena *arena, const char *name);
// For a read outside a field that lacks the rule of the grid or the argument that it is shaped
// like.
const char *mend_for_lost_rule(const Checker *checker, const Field *field, int axis);

#endif
