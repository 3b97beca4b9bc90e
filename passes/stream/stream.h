// Plans a chain for a GPU; see ir/stream.h.
#ifndef STNC_PASSES_STREAM_STREAM_H
#define STNC_PASSES_STREAM_STREAM_H

#include "ir/stream.h"

// Returns NULL if not even one step fits a thread's registers and a block's shared memory.
Stream *plan_stream(Arena *arena, const Chain *chain);

// Its steps.
Stencil stencil_of(const Chain *chain, const Group *group);
StreamPlan plan_steps(Arena *arena, const Chain *chain, const Stream *stream, int depth);
// `results` has each port's ring after the last step. Adds the destinations and the stores.
void plan_stores(Arena *arena, const Chain *chain, StreamPlan *plan, const int *results);

#endif
