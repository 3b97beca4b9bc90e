// The C target: loop IR -> C with OpenMP, over the runtime in targets/runtime.
#ifndef STNC_TARGETS_C_C_H
#define STNC_TARGETS_C_C_H

#include "ir/loop.h"

// Defines stn_run_K for the exported kernel K, and stn_derive_S for the derived space S.
const char *c_print_kernels(const LoopProgram *loops, int *private_slots);

#endif
