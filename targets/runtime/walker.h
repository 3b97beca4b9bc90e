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
    int64_t whole[STN_AXES]; // the largest extent of any layer
    // What the tiles cover: all of that, unless this is one of several ranks. Then `held` has, for
    // each port, the part of its field that is here.
    int64_t origin[STN_AXES], extent[STN_AXES];
    const stn_box *held;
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
    // The grid fits the caches and is one tile, which all threads run together, waiting for one
    // another after each job where they would otherwise recompute an overlap.
    bool is_shared;
    bool prefetches, streams;

    int batch; // planes that a job runs at a time
} stn_tiling;

// A job's part in one tile.
typedef struct {
    stn_box region; // in which its results are needed, ghost cells included
    stn_box box;    // the part of that which it computes
    int64_t phase;  // blocks start at this index, plus or minus whole vectors
    bool rounds_out, copies_priors, has_ghosts;
    char *frame; // of a load, if it has one
} stn_task;

enum { STN_CACHE_LINE = 64 };

// A part of a port's field that has come from another rank.
typedef struct {
    int port;
    stn_box box;
    stn_view view;
} stn_remote;

// One block of steps over all tiles.
typedef struct {
    stn_context *context;
    stn_plan plan;
    stn_tiling tiling;
    int64_t first_step;
    int lanes;              // the most of any group
    int margin[STN_AXES];   // how far beyond the grid a group can read
    int64_t ring[STN_AXES]; // the planes, rows and elements that a tile spans

    int64_t frame_bytes; // of one tile
    char *frames;
    stn_scalar *totals; // STN_MAX_TOTALS for each tile
    const stn_remote *remotes;
    int remote_count;
} stn_walk;

// The prefetcher's place in the next planes.
typedef struct {
    int64_t front;
    double lines_per_point; // to fetch for each point that is computed
    int load;
    stn_box box; // what is left of that load
    int64_t row, bytes;
    const char *next;
} stn_ahead;

// One thread's state for the tile that it is in.
typedef struct {
    const stn_walk *walk;
    stn_box owned;
    stn_task *tasks;
    stn_view *views;
    char *rings;
    int64_t points_per_plane; // that all jobs compute
    stn_ahead ahead;
    stn_scalar *totals;
} stn_tile;

// tile_plan.c

// Lives in the calling thread's plan slot. Returns a status.
STN_INTERNAL STN_COLD int stn_make_plan(stn_context *context, stn_plan *plan, int depth);

// What the tiles cover, and a halo round it.
STN_INTERNAL stn_box stn_covered_box(const stn_plan *plan, const stn_halo *halo);

// tile_shape.c

STN_INTERNAL STN_COLD int stn_choose_tiling(stn_context *context, stn_plan *plan, int64_t steps,
                                            stn_tiling *tiling);

// tile_copy.c

STN_INTERNAL void stn_copy_box(const stn_view *to, const stn_view *from, const stn_box *box,
                               int bytes);
// The same for the part of `box` that is outside `hole`.
STN_INTERNAL void stn_copy_around(const stn_view *to, const stn_view *from, stn_box box,
                                  const stn_box *hole, int bytes);
// Brings some planes of a load into a ring, taking the points outside `owned` from the frame if it
// has one. With no ring, it saves that frame.
STN_INTERNAL void stn_load_planes(const stn_view *ring, const stn_view *field,
                                  const stn_layer *layer, const stn_task *load,
                                  const stn_box *owned, int64_t from, int64_t to);

// tile_ghosts.c

// Fills the ghost cells in `region` that fall due when the planes from..to are done.
STN_INTERNAL void stn_fill_ghosts(const stn_view *ring, const stn_layer *layer,
                                  const stn_box *region, int64_t from, int64_t to);

// tile_prefetch.c

// Aims the prefetcher at the batch of planes from `front` on.
STN_INTERNAL void stn_look_ahead(stn_tile *tile, int64_t front);
// Fetches the share of those that goes with computing so many points.
STN_INTERNAL void stn_prefetch_for(stn_tile *tile, int64_t points);

// tile_task.c

STN_INTERNAL void stn_run_task(stn_tile *tile, const stn_job *job, stn_task *task, int64_t from,
                               int64_t to);

// tile.c

STN_INTERNAL stn_view stn_ring_layout(const stn_walk *walk, const stn_place *ring);
STN_INTERNAL stn_view stn_field_view(const stn_chain *chain, const stn_port *port);
STN_INTERNAL bool stn_tile_needs_remotes(const stn_walk *walk, int thread, int64_t number);
STN_INTERNAL int64_t stn_tile_state_bytes(const stn_plan *plan);
// The part of a box in which a layer has values of its own, or, if it is loaded, takes them from
// its field.
STN_INTERNAL stn_box stn_inside(const stn_chain *chain, const stn_layer *layer, const stn_box *box,
                                bool is_loaded);
STN_INTERNAL void stn_save_frames(const stn_walk *walk, int thread, int64_t number);
// Returns the number of points that it evaluates.
STN_INTERNAL int64_t stn_run_tile(const stn_walk *walk, int thread, int64_t number);

// The same for one thread of a team that shares the only tile.
STN_INTERNAL int64_t stn_share_tile(const stn_walk *walk, int thread, int threads);

// tile_walk.c

// Without remote parts, all tiles are local. The frames are saved before the local ones run.
typedef enum { STN_LOCAL_TILES, STN_REMOTE_TILES } stn_tile_choice;

STN_INTERNAL void stn_find_margins(stn_walk *walk);
STN_INTERNAL int stn_prepare_block(stn_walk *walk, int depth);
STN_INTERNAL void stn_advance_clocks(const stn_chain *chain, int steps);
// Returns the number of points that they evaluate.
STN_INTERNAL int64_t stn_run_tiles(const stn_walk *walk, stn_tile_choice choice);
// Counts the block's work, and adds up its tiles' totals.
STN_INTERNAL void stn_finish_block(const stn_walk *walk, int64_t evaluations, stn_scalar *totals);

// tile_points.c

STN_INTERNAL int stn_locate_points(stn_context *context, const stn_chain *chain);
// On an empty grid, where all points lie beyond a wall.
STN_INTERNAL void stn_visit_walls(const stn_chain *chain, int64_t step);
STN_INTERNAL void stn_visit_points(const stn_chain *chain, const stn_probe *probe,
                                   const stn_view *view, int bytes, const stn_box *box,
                                   int64_t step);

STN_INLINE char *stn_address(const stn_view *view, int64_t plane, int64_t row, int64_t index,
                             int bytes) {
    return (char *)((intptr_t)stn_row(view, plane, row) + index * bytes); // NOLINT
}

// Evenly spaced rows of a box: those of one plane or, if that has only one, of several planes.
typedef struct {
    int64_t rows, step, planes;
} stn_sheet;

STN_INLINE stn_sheet stn_sheet_at(const stn_view *view, const stn_box *box, int64_t plane) {
    int64_t rows = box->to[STN_ROW] - box->from[STN_ROW];
    if (rows > 1)
        return (stn_sheet){rows, view->row_bytes, 1};
    int64_t slot = plane - view->first;
    int64_t planes = box->to[STN_PLANE] - plane;
    if (slot < view->planes && slot + planes > view->planes)
        planes = view->planes - slot;
    return (stn_sheet){planes, view->plane_bytes, planes};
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

STN_INLINE const stn_layer *stn_job_layer(const stn_plan *plan, const stn_job *job, int write) {
    return plan->values[job->values[job->group ? job->group->read_count + write : 0]].layer;
}

STN_INLINE stn_box stn_planes_of(stn_box box, int64_t from, int64_t to) {
    box.from[STN_PLANE] = stn_max(box.from[STN_PLANE], from);
    box.to[STN_PLANE] = stn_min(box.to[STN_PLANE], to);
    return box;
}

STN_INLINE stn_box stn_common_box(stn_box box, const stn_box *other) {
    for (int axis = 0; axis < STN_AXES; axis++) {
        box.from[axis] = stn_max(box.from[axis], other->from[axis]);
        box.to[axis] = stn_min(box.to[axis], other->to[axis]);
    }
    return box;
}

STN_INLINE bool stn_has_tiles(const stn_plan *plan) {
    return plan->extent[STN_PLANE] > 0 && plan->extent[STN_ROW] > 0 && plan->extent[STN_LANE] > 0;
}

STN_INLINE int64_t stn_tile_count(const stn_tiling *tiling) {
    return tiling->count[STN_PLANE] * tiling->count[STN_ROW] * tiling->count[STN_LANE];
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
