// The two functions of a probe: one finds its points, and one visits a point in one step.
#ifndef STNC_TARGETS_C_PROBE_H
#define STNC_TARGETS_C_PROBE_H

#include "targets/c/writer.h"

// Returns its entry in the chain's table of groups.
const char *probe_entry(Writer *caller, const Chain *chain, const Probe *probe, Symbols captures);

#endif
