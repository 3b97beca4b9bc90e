// How a GPU runs a chain, for a few constant numbers of steps.
//
// A block takes a tile with its overlap and streams through its planes; a thread has a few
// neighbouring points of each. Each value lives in a ring of registers, one entry for each plane,
// and trails the front by its lag. What a thread needs from others, those publish in shared memory
// at the start of each plane, so one barrier serves all groups and steps.
#ifndef STNC_IR_STREAM_H
#define STNC_IR_STREAM_H

#include "ir/chain.h"

// The axes of the walker and of a stream, whatever the chain's rank.
enum { AXIS_PLANE, AXIS_ROW, AXIS_LANE, AXIS_COUNT };

static inline int walker_axis(const Chain *chain, int axis) {
    return axis == chain->rank - 1 ? AXIS_LANE : axis;
}

typedef struct {
    int low[AXIS_COUNT], high[AXIS_COUNT];
} Halo;

// One element that a group reads.
typedef struct {
    Expr *read;
    int reach; // its number in the group
    int offset[AXIS_COUNT];
} Tap;

// A group with its layers' rules written out, since registers have no ghost cells.
typedef struct {
    Exprs formulas;
    LIST(Tap) taps;
} Stencil;

// A layer in one step.
typedef struct {
    const Layer *layer;
    int port;      // that it is loaded from, or -1
    int lag, ages; // entry `age` holds the plane `lag + age` behind the front
    Halo need;
    bool is_needed;
} Ring;

// A group in one step. The lists hold numbers of rings, by reach and by formula; -1 for no prior.
typedef struct {
    int group, step, lag;
    int *reads, *writes, *priors;
} StreamJob;

// One point of each thread, from one entry of a ring, in shared memory.
typedef struct {
    int ring, age, point;
    int offset; // in bytes
} Slot;

typedef struct {
    int port, ring, lag;
} StreamStore;

// Where a field lies after the launch: in the old buffer of `buffer`, or in a new one if that is
// NULL.
typedef struct {
    Symbol *field, *buffer;
    bool is_there; // it is what that buffer held, so nothing is stored
} Destination;

typedef struct {
    int depth;
    LIST(Ring) rings;
    LIST(StreamJob) jobs;
    LIST(StreamStore) stores;
    LIST(Destination) destinations;
    LIST(Slot) slots;
    Halo halo;
    // Shared memory holds the slots twice, for odd and even planes, with padding round each half.
    int slot_bytes, padding;
    int registers; // that the rings take
} StreamPlan;

struct Stream {
    int points, threads;    // of a thread; of a block, at most
    Stencil *stencils;      // by group
    LIST(StreamPlan) plans; // by falling depth, down to 1
};

static inline int plan_shared_bytes(const StreamPlan *plan) {
    return plan->slots.count > 0 ? 2 * plan->slot_bytes + 3 * plan->padding : 0;
}

// Where one of a thread's points finds a tap.
typedef struct {
    int ring, age, point;
    int down, along; // the thread that has it, from this one
} TapSource;

static inline TapSource tap_source(const Stream *stream, const StreamPlan *plan,
                                   const StreamJob *job, const Tap *tap, int point) {
    int ring = job->reads[tap->reach];
    int lane = point + tap->offset[AXIS_LANE];
    int along = (lane < 0 ? lane - stream->points + 1 : lane) / stream->points;
    return (TapSource){ring, job->lag - tap->offset[AXIS_PLANE] - plan->rings.items[ring].lag,
                       lane - along * stream->points, tap->offset[AXIS_ROW], along};
}

static inline const Slot *find_slot(const StreamPlan *plan, TapSource source) {
    EACH_REF (slot, plan->slots)
        if (slot->ring == source.ring && slot->age == source.age && slot->point == source.point)
            return slot;
    return NULL;
}

#endif
