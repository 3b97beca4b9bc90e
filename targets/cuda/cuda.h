// The CUDA target: loop IR -> CUDA C++, over the runtime in targets/runtime/cuda. The host's code
// and all expressions and statements come from the C target's printer.
#ifndef STNC_TARGETS_CUDA_CUDA_H
#define STNC_TARGETS_CUDA_CUDA_H

#include "ir/loop.h"

// As c_print_kernels, for a program that was scheduled for the device.
const char *cuda_print_kernels(const LoopProgram *loops, int *private_slots);

#endif
