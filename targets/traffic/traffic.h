// The messages that ranks send, worked out from the sizes without running anything.
#ifndef STNC_TARGETS_TRAFFIC_TRAFFIC_H
#define STNC_TARGETS_TRAFFIC_TRAFFIC_H

#include "ir/loop.h"
#include "targets/traffic/query.h"

// For the exported kernel with this index.
const char *traffic_text(const LoopProgram *loops, int kernel, const TrafficQuery *query);

#endif
