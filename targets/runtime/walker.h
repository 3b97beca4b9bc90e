// The inside of the walker.
//
// A block of steps becomes a list of jobs: load each input, run each group of each step, store each
// result. A tile runs all jobs on a few planes, then moves on, each job lagging those that it reads
// by its reach. Values live in rings of planes. Tiles overlap, so none waits for another; and each
// first saves the frame of its neighbours' points that it needs, so results are stored in place.
#ifndef STN_WALKER_H
#define STN_WALKER_H

#include "lang/scalar_math.h"
#include "targets/runtime/chain.h"

// How far beyond a tile something is needed: `low` is 0 or less, `high` 0 or more.
typedef struct {
    int low[STN_AXES], high[STN_AXES];
} stn_halo;

// A layer in one step.
typedef struct {
    const stn_layer *layer;
    stn_halo need;
    bool is_needed;
    int last_reader;  // the last group's job that reads it, or -1
    int stores, port; // how many ports take it, and one of those
    int lag, place;
} stn_value;

// A port's field, or a ring.
typedef struct {
    int bytes;
    int holder;              // the value in it, or -1
    int first_lag, last_lag; // the planes that are in use lie this far behind the front
} stn_place;

typedef enum { STN_JOB_LOAD, STN_JOB_GROUP, STN_JOB_STORE } stn_job_kind;

typedef struct {
    stn_job_kind kind;
    const stn_group *group;
    int port, step, lag;
    stn_halo halo;
    // A group's reads, writes and priors (-1 for none), in that order; else the one value.
    int *values, *places;
    int64_t frame_offset; // of a load that needs a frame, else -1
} stn_job;

typedef struct {
    const stn_chain *chain;
    int64_t extent[STN_AXES]; // the largest of any layer
    int depth;
    int value_count, job_count, place_count; // the first places are the ports'
    stn_value *values;
    stn_job *jobs;
    stn_place *places;
    stn_halo halo; // of all values
} stn_plan;

typedef struct {
    int64_t size[STN_AXES], count[STN_AXES]; // of tiles
    int depth, threads;
    int batch; // planes that a job runs at a time
} stn_tiling;

// A job's part in one tile.
typedef struct {
    stn_box region; // in which its results are needed, ghost cells included
    stn_box box;    // the part of that which it computes
    bool rounds_out, copies_priors, has_ghosts;
    char *frame; // what a load reads next
} stn_task;

// tile_plan.c

// Lives in the calling thread's plan slot. Returns a status.
STN_INTERNAL int stn_make_plan(stn_context *context, stn_plan *plan, int depth);

// tile_shape.c

STN_INTERNAL int stn_choose_tiling(stn_context *context, stn_plan *plan, int64_t steps,
                                   stn_tiling *tiling);

// tile_copy.c

STN_INTERNAL void stn_copy_box(const stn_view *to, const stn_view *from, const stn_box *box,
                               int bytes);
// The same for the part of `box` that is outside `hole`.
STN_INTERNAL void stn_copy_around(const stn_view *to, const stn_view *from, stn_box box,
                                  const stn_box *hole, int bytes);
// Brings a box of a field into a ring, or, if `ring` is NULL, only saves its frame. Points outside
// `owned` go through `*frame` if that is set, and advance it.
STN_INTERNAL void stn_load_box(const stn_view *ring, const stn_view *field, const stn_layer *layer,
                               const stn_box *box, const stn_box *owned, char **frame);
// Fills the ghost cells in `region` that fall due when the planes from..to are done.
STN_INTERNAL void stn_fill_ghosts(const stn_view *ring, const stn_layer *layer,
                                  const stn_box *region, int64_t from, int64_t to);

// tile_points.c

STN_INTERNAL int stn_locate_points(stn_context *context, const stn_chain *chain);
// On an empty grid no tile runs, but receivers still read its constant walls.
STN_INTERNAL void stn_visit_walls(const stn_chain *chain, int64_t steps);
STN_INTERNAL void stn_visit_points(const stn_chain *chain, const stn_probe *probe,
                                   const stn_view *view, int bytes, const stn_box *box,
                                   int64_t step);

STN_INLINE char *stn_address(const stn_view *view, int64_t plane, int64_t row, int64_t index,
                             int bytes) {
    return (char *)((intptr_t)stn_row(view, plane, row) + index * bytes); // NOLINT
}

STN_INLINE bool stn_has_rule(const stn_layer *layer, int axis, stn_rule least, stn_rule most) {
    const uint8_t *rules = layer->rules[axis];
    return (rules[0] >= least && rules[0] <= most) || (rules[1] >= least && rules[1] <= most);
}

// Its ghost cells are copies of cells inside.
STN_INLINE bool stn_reflects(const stn_layer *layer, int axis) {
    return stn_has_rule(layer, axis, STN_CLAMP, STN_SYMMETRIC);
}

// Indices outside the layer stand for those a period away.
STN_INLINE bool stn_wraps(const stn_chain *chain, const stn_layer *layer, int axis) {
    return chain->periodic[axis] || stn_has_rule(layer, axis, STN_PERIODIC, STN_PERIODIC);
}

STN_INLINE int64_t stn_volume(const stn_box *box) {
    int64_t volume = 1;
    for (int axis = 0; axis < STN_AXES; axis++)
        volume *= stn_max(0, box->to[axis] - box->from[axis]);
    return volume;
}

STN_INLINE int64_t stn_round_up(int64_t value, int64_t power_of_two) {
    return (value + power_of_two - 1) & -power_of_two;
}

#endif
