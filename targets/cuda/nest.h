// A plain loop nest: its kernel, and the host's launches of that.
#ifndef STNC_TARGETS_CUDA_NEST_H
#define STNC_TARGETS_CUDA_NEST_H

#include "targets/c/writer.h"

void print_launch(Writer *host, const Action *action);

#endif
