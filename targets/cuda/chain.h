// A chain: the host's loop over its launches.
#ifndef STNC_TARGETS_CUDA_CHAIN_H
#define STNC_TARGETS_CUDA_CHAIN_H

#include "targets/c/writer.h"

void print_stream(Writer *host, const Action *action);

#endif
