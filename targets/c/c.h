// The C target: loop IR -> C with OpenMP, over the runtime in targets/runtime.
#ifndef STNC_TARGETS_C_C_H
#define STNC_TARGETS_C_C_H

#include "targets/c/writer.h"

// Defines stn_run_K for the exported kernel K, and stn_derive_S for the derived space S.
const char *c_print_kernels(const LoopProgram *loops, int *private_slots);

// The same text, into a unit that says how to print nests and chains.
void print_module(Unit *unit, const LoopProgram *loops);
// C text for the caller's block that a new value of the field should take if it can.
const char *home_of(Writer *writer, const Symbol *field);

#endif
