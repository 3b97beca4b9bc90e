// The device's side of a chain: a struct of what it captures, two functions for each group, and a
// kernel for each depth.
#ifndef STNC_TARGETS_CUDA_STREAM_H
#define STNC_TARGETS_CUDA_STREAM_H

#include "ir/stream.h"
#include "targets/cuda/arguments.h"

typedef struct {
    Unit *unit;
    const Chain *chain;
    Span span;
    int number;         // in the names of its struct and functions
    Arguments captures; // the members of the struct, before the step's number and the clocks
} StreamText;

// A group on one face of its layers, which the interior lies outside of: that face's axis, or -1.
int thin_axis(const Group *group);

void define_captures(const StreamText *stream);
void define_groups(const StreamText *stream);
// Its parameters are the stn_stream, the captures, a view for each load, and one for each store.
const char *define_stream_kernel(const StreamText *stream, const StreamPlan *plan);
const char *halo_entry(Writer *writer, const Halo *halo);

#endif
