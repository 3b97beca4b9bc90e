// A plain loop nest: its function, and the call of it.
#ifndef STNC_TARGETS_C_NEST_H
#define STNC_TARGETS_C_NEST_H

#include "targets/c/writer.h"

void print_nest(Writer *caller, const Action *action);

// The scalars that it changes.
Symbols scalar_cells(const Nest *nest);
// C text for the number of points in its box, as a double.
const char *nest_points(Writer *writer, const Nest *nest);

#endif
