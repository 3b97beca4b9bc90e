// What a chain's functions know of their step: its number, and the loop's clocks.
#ifndef STNC_TARGETS_C_STEP_H
#define STNC_TARGETS_C_STEP_H

#include "targets/c/writer.h"

// In a function of the chain: locals for the captures, and for all that follows from `step`.
void unpack_step(Writer *writer, const Chain *chain, Symbols captures);
// In the caller, before the chain: its clocks. Returns their address, or "NULL".
const char *start_clocks(Writer *caller, const Chain *chain, Symbols captures);
// And after it.
void read_clocks(Writer *caller, const Chain *chain);

#endif
