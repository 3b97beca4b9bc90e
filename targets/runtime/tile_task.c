// One job on one batch of planes.
#include "targets/runtime/walker.h"

// More prefetches at once would fill the queue of misses, and stall.
enum { STN_PREFETCH_BURST = 32 };

// In pieces, between which the next planes are fetched.
static void stn_compute_blocks(stn_tile *tile, const stn_job *job, stn_box box, int64_t step) {
    const stn_group *group = job->group;
    int axis = box.to[STN_ROW] - box.from[STN_ROW] > group->block[STN_ROW] ? STN_ROW : STN_LANE;
    int64_t end = box.to[axis];
    int64_t length = end - box.from[axis];
    int64_t section = stn_volume(&box) / length;
    double lines = (double)(section * length) * tile->ahead.lines_per_point;
    if (lines > 2 * STN_PREFETCH_BURST)
        length = stn_round_up((int64_t)((double)length * STN_PREFETCH_BURST / lines) + 1,
                              axis == STN_LANE ? 4 * group->lanes : group->block[axis]);
    for (; box.from[axis] < end; box.from[axis] = box.to[axis]) {
        box.to[axis] = stn_min(box.from[axis] + length, end);
        if (lines > 0)
            stn_prefetch_for(tile, section * (box.to[axis] - box.from[axis]));
        group->blocks(tile->walk->plan.chain->captured, tile->views, job->places, &box, step,
                      tile->totals);
    }
}

// Whole blocks go to the fast body, and what surrounds them to the general one.
static void stn_compute(stn_tile *tile, const stn_job *job, const stn_task *task, stn_box box) {
    const stn_group *group = job->group;
    const void *const *captured = tile->walk->plan.chain->captured;
    int64_t step = tile->walk->first_step + job->step;
    int64_t lanes = group->lanes;
    if (task->rounds_out) {
        box.from[STN_LANE] &= -lanes;
        box.to[STN_LANE] = stn_round_up(box.to[STN_LANE], lanes);
    }
    if (step < group->first_block_step) {
        group->edges(captured, tile->views, job->places, &box, step, tile->totals);
        return;
    }
    stn_box blocks;
    for (int axis = 0; axis < STN_AXES; axis++) {
        int64_t from = stn_max(box.from[axis], group->interior.from[axis]);
        int64_t to = stn_min(box.to[axis], group->interior.to[axis]);
        from =
            stn_min(axis == STN_LANE ? stn_round_up(from - task->phase, lanes) + task->phase : from,
                    box.to[axis]);
        blocks.from[axis] = from;
        blocks.to[axis] =
            from + (stn_max(to - from, 0) & -(axis == STN_LANE ? lanes : group->block[axis]));
    }
    if (stn_volume(&blocks) > 0)
        stn_compute_blocks(tile, job, blocks, step);
    for (int axis = 0; axis < STN_AXES; axis++) {
        stn_box edge = box;
        edge.to[axis] = blocks.from[axis];
        if (edge.from[axis] < edge.to[axis])
            group->edges(captured, tile->views, job->places, &edge, step, tile->totals);
        edge.from[axis] = blocks.to[axis];
        edge.to[axis] = box.to[axis];
        if (edge.from[axis] < edge.to[axis])
            group->edges(captured, tile->views, job->places, &edge, step, tile->totals);
        box.from[axis] = blocks.from[axis];
        box.to[axis] = blocks.to[axis];
    }
}

static void stn_probe_planes(const stn_tile *tile, const stn_job *job, const stn_task *task,
                             int64_t from, int64_t to) {
    const stn_plan *plan = &tile->walk->plan;
    stn_box box = stn_planes_of(task->region, from, to);
    stn_visit_points(plan->chain, job->group->probe, &tile->views[job->places[0]],
                     plan->places[job->places[0]].bytes, &box, tile->walk->first_step + job->step);
}

static void stn_finish_results(const stn_tile *tile, const stn_job *job, const stn_task *task,
                               int64_t from, int64_t to) {
    const stn_plan *plan = &tile->walk->plan;
    int writes = job->group ? job->group->write_count : 1;
    const int *places = job->places + (job->group ? job->group->read_count : 0);
    for (int i = 0; i < writes; i++) {
        const stn_layer *layer = stn_job_layer(plan, job, i);
        const stn_view *view = &tile->views[places[i]];
        if (task->copies_priors && places[writes + i] >= 0 && places[writes + i] != places[i]) {
            stn_box all =
                stn_planes_of(stn_inside(plan->chain, layer, &task->region, false), from, to);
            if (stn_volume(&all) > 0)
                stn_copy_around(view, &tile->views[places[writes + i]], all, &task->box,
                                plan->places[places[i]].bytes);
        }
        if (job->group && job->group->probe)
            stn_probe_planes(tile, job, task, from, to);
        if (task->has_ghosts && places[i] >= plan->chain->port_count)
            stn_fill_ghosts(view, layer, &task->region, from, to);
    }
}

static void stn_load_remotes(const stn_tile *tile, const stn_job *job, stn_box region) {
    const stn_walk *walk = tile->walk;
    for (int i = 0; i < walk->remote_count; i++) {
        stn_box box = stn_common_box(region, &walk->remotes[i].box);
        if (walk->remotes[i].port == job->port)
            stn_copy_box(&tile->views[job->places[0]], &walk->remotes[i].view, &box,
                         walk->plan.places[job->port].bytes);
    }
}

void stn_run_task(stn_tile *tile, const stn_job *job, stn_task *task, int64_t from, int64_t to) {
    const stn_plan *plan = &tile->walk->plan;
    if (to <= task->region.from[STN_PLANE] || from >= task->region.to[STN_PLANE])
        return;
    stn_box box = stn_planes_of(task->box, from, to);
    const stn_view *views = tile->views;
    if (stn_volume(&box) > 0) {
        if (job->kind == STN_JOB_GROUP)
            stn_compute(tile, job, task, box);
        else if (job->kind == STN_JOB_LOAD)
            stn_load_planes(&views[job->places[0]], &views[job->port], stn_job_layer(plan, job, 0),
                            task, &tile->owned, from, to);
        else
            stn_copy_box(&views[job->port], &views[job->places[0]], &box,
                         plan->places[job->port].bytes);
    }
    if (STN_MAY_HAVE_RANKS && job->kind == STN_JOB_LOAD)
        stn_load_remotes(tile, job, stn_planes_of(task->region, from, to));
    if (job->group && job->group->probe && job->group->write_count == 0)
        stn_probe_planes(tile, job, task, from, to);
    else if (task->copies_priors || task->has_ghosts || (job->group && job->group->probe))
        stn_finish_results(tile, job, task, from, to);
}
