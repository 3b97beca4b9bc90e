// Plain loop nests, shared among threads.
#ifndef STN_NEST_H
#define STN_NEST_H

#include "targets/runtime/execute.h"

enum { STN_MAX_TOTALS = 8 };

// Runs one chunk; see Nest in ir/loop.h. `scalars` are the nest's scalar outputs.
typedef int stn_nest_body(stn_context *context, const void *const *captured, int thread,
                          const int64_t *chunk, stn_scalar *scalars);

typedef struct {
    stn_combiner combiner;
    bool is_float;
    stn_scalar identity;
} stn_total;

typedef struct {
    int count;
    const stn_total *items;
} stn_totals;

// Partial totals start as the identities, and are added to `scalars` in a fixed order.
STN_INTERNAL void stn_start_totals(const stn_totals *totals, stn_scalar *partial);
STN_INTERNAL void stn_add_totals(const stn_totals *totals, stn_scalar *scalars,
                                 const stn_scalar *partial);

typedef struct {
    stn_nest_body *body;
    int64_t counts[2]; // of the split index's values, or 0; and of a wavefront's columns
    int64_t skew;
    int64_t least_chunk; // of those values
    double points;       // of the loops whose ranges are known
    int cost, bytes;     // of a point
    stn_totals totals;
} stn_nest;

STN_INTERNAL int stn_run_nest(stn_context *context, const stn_nest *nest,
                              const void *const *captured, stn_scalar *scalars);

STN_INTERNAL int stn_run_wavefront(stn_context *context, const stn_nest *nest,
                                   const void *const *captured);
// Of `extent` points, each of which moves so many bytes.
STN_INTERNAL void stn_count_pass(stn_context *context, double extent, int bytes);

// The calling thread's number in the innermost team that the runtime started.
STN_INTERNAL int stn_thread_number(void);

// The number of values in from..to by step.
STN_INLINE uint64_t stn_trips(int64_t from, int64_t to, int64_t step) {
    return to > from ? ((uint64_t)to - (uint64_t)from - 1) / (uint64_t)step + 1 : 0;
}

#endif
