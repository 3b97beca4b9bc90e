// Fetches the next planes of a tile's inputs while it computes on these, a few lines at a time.
// Otherwise memory would rest during all the computing, and the core during all the loading.
#include "targets/runtime/walker.h"

// The part of a load that comes from the field, and not from the frame.
static stn_box stn_box_ahead(const stn_tile *tile, int load) {
    const stn_task *task = &tile->tasks[load];
    const stn_layer *layer = stn_job_layer(&tile->walk->plan, &tile->walk->plan.jobs[load], 0);
    stn_box box =
        stn_planes_of(task->box, tile->ahead.front, tile->ahead.front + tile->walk->tiling.batch);
    for (int axis = 0; axis < STN_AXES; axis++) {
        box.from[axis] = stn_max(box.from[axis], task->frame ? tile->owned.from[axis] : 0);
        box.to[axis] = stn_min(stn_min(box.to[axis], layer->extent[axis]),
                               task->frame ? tile->owned.to[axis] : STN_FAR);
    }
    return box;
}

static bool stn_is_load(const stn_plan *plan, int number) {
    return number < plan->job_count && plan->jobs[number].kind == STN_JOB_LOAD;
}

void stn_look_ahead(stn_tile *tile, int64_t front) {
    const stn_plan *plan = &tile->walk->plan;
    tile->ahead = (stn_ahead){.front = front, .load = -1};
    int64_t bytes = 0;
    for (int load = 0; stn_is_load(plan, load); load++) {
        stn_box box = stn_box_ahead(tile, load);
        bytes += stn_volume(&box) * plan->places[plan->jobs[load].port].bytes;
    }
    tile->ahead.lines_per_point = (double)bytes / STN_CACHE_LINE /
                                  (double)(tile->points_per_plane * tile->walk->tiling.batch + 1);
}

// Returns false after the last row of the last load.
static bool stn_next_row_ahead(stn_tile *tile) {
    const stn_plan *plan = &tile->walk->plan;
    stn_ahead *ahead = &tile->ahead;
    if (++ahead->row >= ahead->box.to[STN_ROW]) {
        ahead->row = ahead->box.from[STN_ROW];
        ahead->box.from[STN_PLANE]++;
    }
    while (stn_volume(&ahead->box) == 0) {
        if (!stn_is_load(plan, ahead->load + 1))
            return false;
        ahead->box = stn_box_ahead(tile, ++ahead->load);
        ahead->row = ahead->box.from[STN_ROW];
    }
    int port = plan->jobs[ahead->load].port;
    int bytes = plan->places[port].bytes;
    ahead->next = stn_address(&tile->views[port], ahead->box.from[STN_PLANE], ahead->row,
                              ahead->box.from[STN_LANE], bytes);
    ahead->bytes = (ahead->box.to[STN_LANE] - ahead->box.from[STN_LANE]) * bytes;
    return true;
}

void stn_prefetch_for(stn_tile *tile, int64_t points) {
    stn_ahead *ahead = &tile->ahead;
    for (int64_t lines = (int64_t)((double)points * ahead->lines_per_point) + 1; lines > 0;) {
        if (ahead->bytes <= 0 && !stn_next_row_ahead(tile)) {
            ahead->lines_per_point = 0;
            return;
        }
        int64_t bytes = stn_min(lines * STN_CACHE_LINE, stn_round_up(ahead->bytes, STN_CACHE_LINE));
        for (int64_t offset = 0; offset < bytes; offset += STN_CACHE_LINE)
            __builtin_prefetch(ahead->next + offset, 0, 2);
        ahead->next += bytes;
        ahead->bytes -= bytes;
        lines -= bytes / STN_CACHE_LINE;
    }
}
