// A chain: its groups' functions, its tables for the walker, and the call of that.
#ifndef STNC_TARGETS_C_CHAIN_H
#define STNC_TARGETS_C_CHAIN_H

#include "targets/c/writer.h"

void print_chain(Writer *caller, const Action *action);

#endif
