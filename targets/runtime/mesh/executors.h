// How the nests of a mesh run on a CPU.
#ifndef STN_EXECUTORS_H
#define STN_EXECUTORS_H

#include "targets/runtime/mesh/mesh.h"

// fronts.c

// Runs a sweep over the mesh's first set, whose numbering keeps the sweep's dependences.
STN_INTERNAL int stn_run_fronts(stn_inspector inspector, const stn_nest *nest,
                                const void *const *captured, bool is_reverse);

// queue.c

// A nest as it lies on a mesh.
typedef struct {
    int set;           // whose chunks it runs over, or -1 if it runs over their numbers
    int reads, writes; // how many relations away from its own chunk
    int capture_count;
    const int *capture_bytes; // 0 for a pointer that stays valid
} stn_placement;

// Nests that wait to be run together. All zeros is the empty queue.
typedef struct {
    stn_inspector inspector;
    int count;
    int64_t window; // the chunks that lie between the first nest and the last
    int64_t bytes;  // of all that they read and write
} stn_queue;

// It runs at once if it has totals, or the queue is full.
STN_INTERNAL int stn_enqueue(stn_queue *queue, stn_inspector inspector, const stn_nest *nest,
                             const stn_placement *placement, const void *const *captured,
                             stn_scalar *scalars);
STN_INTERNAL int stn_flush(stn_queue *queue);
// Before a field is made writable, which may copy it.
STN_INTERNAL int stn_flush_if_shared(stn_queue *queue, const stn_field *field);

// together.c

enum { STN_MAX_QUEUED = 32 };

// A nest with its own copy of what it captured.
typedef struct {
    stn_nest nest;
    stn_placement placement;
    const int32_t *starts; // of its chunks, or NULL if it takes their numbers
    int hops;              // by which it trails the nest before
    const void *captured[STN_MAX_QUEUED_CAPTURES];
    stn_field values[STN_MAX_QUEUED_CAPTURES];
} stn_queued;

// The last chunk of the nest before that must be done.
static inline int64_t stn_last_needed(const int32_t *reach, int hops, int64_t chunk) {
    for (int hop = 0; hop < hops; hop++)
        chunk = reach[chunk];
    return chunk;
}

// `scalars` receives the totals of the last nest.
STN_INTERNAL int stn_run_together(const stn_queue *queue, const stn_queued *nests,
                                  stn_scalar *scalars);

#endif
