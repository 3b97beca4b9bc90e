// What `stnc explain --ranks` asks about.
#ifndef STNC_TARGETS_TRAFFIC_QUERY_H
#define STNC_TARGETS_TRAFFIC_QUERY_H

#include "targets/runtime/host.h"

typedef struct {
    stn_context *context;               // which has found the sizes
    const stn_host_argument *arguments; // those scalars that are given
    int ranks, depth;                   // the second of a block of steps
} TrafficQuery;

#endif
