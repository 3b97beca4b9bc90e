// A plain loop nest: its function, and the call of it.
#ifndef STNC_TARGETS_C_NEST_H
#define STNC_TARGETS_C_NEST_H

#include "targets/c/writer.h"

void print_nest(Writer *caller, const Action *action);

#endif
