// One tile: its rings, the part of each job that falls to it, and its stream of planes.
#include "targets/runtime/host.h"
#include "targets/runtime/walker.h"

// An odd number of cache lines, so that rows and planes spread over all sets of a cache.
static int64_t stn_odd_lines(int64_t bytes) {
    return stn_round_up(bytes, STN_CACHE_LINE) | STN_CACHE_LINE;
}

stn_view stn_ring_layout(const stn_walk *walk, const stn_place *ring) {
    int64_t row_bytes = stn_odd_lines(walk->ring[STN_LANE] * ring->bytes);
    return (stn_view){0,
                      stn_odd_lines(row_bytes * walk->ring[STN_ROW]),
                      row_bytes,
                      0,
                      walk->tiling.is_shared
                          ? walk->ring[STN_PLANE]
                          : ring->last_lag - ring->first_lag + walk->tiling.batch,
                      false};
}

stn_view stn_field_view(const stn_chain *chain, const stn_port *port) {
    const stn_field *field = port->field;
    int64_t bytes = stn_type_bytes(field->type);
    int leading = field->rank - chain->rank;
    stn_view view = {(intptr_t)field->data,
                     chain->rank > 1 ? field->stride[leading] * bytes : 0,
                     chain->rank > 2 ? field->stride[leading + 1] * bytes : 0,
                     0,
                     INT64_MAX,
                     false};
    for (int axis = 0; axis < leading; axis++)
        view.origin += port->component[axis] * field->stride[axis] * bytes;
    return view;
}

int64_t stn_tile_state_bytes(const stn_plan *plan) {
    return stn_round_up(plan->job_count * (int64_t)sizeof(stn_task) +
                            plan->place_count * (int64_t)sizeof(stn_view),
                        STN_CACHE_LINE);
}

static stn_box stn_clip(stn_box box, const stn_box *bounds, const bool *is_open) {
    for (int axis = 0; axis < STN_AXES; axis++) {
        box.from[axis] =
            is_open[axis] ? box.from[axis] : stn_max(box.from[axis], bounds->from[axis]);
        box.to[axis] = is_open[axis] ? box.to[axis] : stn_min(box.to[axis], bounds->to[axis]);
    }
    return box;
}

stn_box stn_inside(const stn_chain *chain, const stn_layer *layer, const stn_box *box,
                   bool is_loaded) {
    stn_box bounds;
    bool is_open[STN_AXES];
    for (int axis = 0; axis < STN_AXES; axis++) {
        bool has_elements = layer->extent[axis] > 0;
        int64_t ghosts = is_loaded && has_elements && stn_wraps(chain, layer, axis)
                             ? layer->ghost_width[axis]
                             : 0;
        is_open[axis] = chain->periodic[axis] && has_elements;
        bounds.from[axis] = -ghosts;
        bounds.to[axis] = layer->extent[axis] + ghosts;
    }
    return stn_clip(*box, &bounds, is_open);
}

static stn_box stn_with_halo(const stn_tile *tile, const stn_halo *halo) {
    const stn_walk *walk = tile->walk;
    stn_box box;
    for (int axis = 0; axis < STN_AXES; axis++) {
        box.from[axis] = stn_max(tile->owned.from[axis] + halo->low[axis], -walk->margin[axis]);
        box.to[axis] = stn_min(tile->owned.to[axis] + halo->high[axis],
                               walk->plan.whole[axis] + walk->margin[axis]);
    }
    return box;
}

static bool stn_needs_ghosts(const stn_layer *layer, const stn_box *region) {
    for (int axis = 0; axis < STN_AXES; axis++)
        if ((region->from[axis] < 0 || region->to[axis] > layer->extent[axis]) &&
            (stn_has_rule(layer, axis, STN_CONSTANT, STN_CONSTANT) || stn_reflects(layer, axis)))
            return true;
    return false;
}

static void stn_start_group_task(const stn_plan *plan, const stn_job *job, stn_task *task) {
    const stn_group *group = job->group;
    task->box =
        group->probe ? group->box : stn_clip(task->region, &group->box, plan->chain->periodic);
    // In rings there is room to compute whole vectors, unless that would spoil what is kept in
    // place.
    task->rounds_out = !group->is_exact;
    for (int i = 0; i < group->read_count + group->write_count; i++)
        task->rounds_out &= job->places[i] >= plan->chain->port_count;
    for (int i = 0; i < group->write_count; i++) {
        const int *places = job->places + group->read_count + i;
        const stn_layer *layer = stn_job_layer(plan, job, i);
        stn_box all = stn_inside(plan->chain, layer, &task->region, false);
        bool keeps = places[group->write_count] >= 0 && stn_volume(&all) > stn_volume(&task->box);
        bool is_in_place = places[group->write_count] == places[0];
        task->copies_priors |= keeps && !is_in_place;
        task->rounds_out &= !is_in_place || (all.from[STN_LANE] == task->box.from[STN_LANE] &&
                                             all.to[STN_LANE] == task->box.to[STN_LANE]);
        task->has_ghosts |=
            places[0] >= plan->chain->port_count && stn_needs_ghosts(layer, &task->region);
    }
}

// A result that is only written, and far exceeds the cache, need not be read into it first. The
// blocks then follow the alignment of its rows.
static void stn_stream_results(stn_tile *tile, const stn_job *job, stn_task *task) {
    const stn_group *group = job->group;
    bool has_phase = false;
    for (int i = 0; i < group->write_count; i++) {
        int place = job->places[group->read_count + i];
        stn_view *view = &tile->views[place];
        int64_t bytes = tile->walk->plan.places[place].bytes;
        int64_t phase = (-view->origin & (STN_CACHE_LINE - 1)) / bytes;
        view->streams = group->writes[i].can_stream && place < tile->walk->plan.chain->port_count &&
                        (view->plane_bytes | view->row_bytes) % STN_CACHE_LINE == 0 &&
                        view->origin % bytes == 0 && (!has_phase || phase == task->phase);
        task->phase = view->streams ? phase : task->phase;
        has_phase |= view->streams;
    }
}

static void stn_start_task(stn_tile *tile, int number, int64_t tile_number) {
    const stn_plan *plan = &tile->walk->plan;
    const stn_job *job = &plan->jobs[number];
    stn_task *task = &tile->tasks[number];
    *task = (stn_task){.region = stn_with_halo(tile, &job->halo)};
    if (job->group) {
        stn_start_group_task(plan, job, task);
        if (tile->walk->tiling.streams)
            stn_stream_results(tile, job, task);
        return;
    }
    const stn_layer *layer = stn_job_layer(plan, job, 0);
    task->box = stn_inside(plan->chain, layer, &task->region, job->kind == STN_JOB_LOAD);
    if (STN_MAY_HAVE_RANKS && plan->held)
        task->box = stn_common_box(task->box, &plan->held[job->port]);
    task->has_ghosts = job->kind == STN_JOB_LOAD && stn_needs_ghosts(layer, &task->region);
    if (job->frame_offset >= 0)
        task->frame =
            tile->walk->frames + tile_number * tile->walk->frame_bytes + job->frame_offset;
}

static stn_tile stn_enter_tile(const stn_walk *walk, int thread, int64_t number) {
    const stn_plan *plan = &walk->plan;
    stn_tile tile = {.walk = walk, .tasks = stn_private(walk->context, thread, STN_SLOT_RINGS, 0)};
    tile.views = (stn_view *)(tile.tasks + plan->job_count);
    tile.rings =
        (char *)stn_private(walk->context, walk->tiling.is_shared ? 0 : thread, STN_SLOT_RINGS, 0) +
        stn_tile_state_bytes(plan);
    for (int axis = STN_AXES - 1; axis >= 0; axis--) {
        int64_t from = number % walk->tiling.count[axis] * walk->tiling.size[axis];
        tile.owned.from[axis] = plan->origin[axis] + from;
        tile.owned.to[axis] =
            plan->origin[axis] + stn_min(from + walk->tiling.size[axis], plan->extent[axis]);
        number /= walk->tiling.count[axis];
    }
    for (int port = 0; port < plan->chain->port_count; port++)
        tile.views[port] = stn_field_view(plan->chain, &plan->chain->ports[port]);
    return tile;
}

bool stn_tile_needs_remotes(const stn_walk *walk, int thread, int64_t number) {
    stn_tile tile = stn_enter_tile(walk, thread, number);
    stn_box all = stn_with_halo(&tile, &walk->plan.halo);
    for (int i = 0; i < walk->remote_count; i++) {
        stn_box common = stn_common_box(all, &walk->remotes[i].box);
        if (stn_volume(&common) > 0)
            return true;
    }
    return false;
}

void stn_save_frames(const stn_walk *walk, int thread, int64_t number) {
    stn_tile tile = stn_enter_tile(walk, thread, number);
    for (int i = 0; i < walk->plan.job_count && walk->plan.jobs[i].kind == STN_JOB_LOAD; i++) {
        const stn_job *job = &walk->plan.jobs[i];
        stn_task *task = &tile.tasks[i];
        stn_start_task(&tile, i, number);
        if (task->frame && stn_volume(&task->box) > 0)
            stn_load_planes(NULL, &tile.views[job->port], stn_job_layer(&walk->plan, job, 0), task,
                            &tile.owned, 0, 0);
    }
}

static void stn_lay_out_rings(stn_tile *tile, const stn_box *all, int64_t front) {
    const stn_walk *walk = tile->walk;
    int64_t first_lane = (all->from[STN_LANE] & -(int64_t)walk->lanes) - walk->lanes;
    char *memory = tile->rings;
    for (int place = walk->plan.chain->port_count; place < walk->plan.place_count; place++) {
        const stn_place *ring = &walk->plan.places[place];
        stn_view *view = &tile->views[place];
        *view = stn_ring_layout(walk, ring);
        view->origin =
            (intptr_t)memory - all->from[STN_ROW] * view->row_bytes - first_lane * ring->bytes;
        view->first = walk->tiling.is_shared ? front : front - ring->last_lag;
        memory += view->plane_bytes * view->planes;
    }
}

// Returns the number of points that the tile evaluates.
static int64_t stn_start_tile(stn_tile *tile, int64_t number, const stn_box *all) {
    const stn_plan *plan = &tile->walk->plan;
    int64_t evaluations = 0;
    for (int i = 0; i < plan->job_count; i++) {
        stn_start_task(tile, i, number);
        stn_box box = tile->tasks[i].box;
        evaluations += plan->jobs[i].group ? stn_volume(&box) : 0;
        box.to[STN_PLANE] = stn_min(box.to[STN_PLANE], box.from[STN_PLANE] + 1);
        tile->points_per_plane += plan->jobs[i].group ? stn_volume(&box) : 0;
    }
    stn_lay_out_rings(tile, all, all->from[STN_PLANE]);
    return evaluations;
}

int64_t stn_run_tile(const stn_walk *walk, int thread, int64_t number) {
    const stn_plan *plan = &walk->plan;
    stn_tile tile = stn_enter_tile(walk, thread, number);
    stn_box all = stn_with_halo(&tile, &plan->halo);
    int64_t evaluations = stn_start_tile(&tile, number, &all);
    int64_t end = 0;
    if (walk->totals) {
        tile.totals = walk->totals + number * STN_MAX_TOTALS;
        stn_start_totals(&plan->chain->totals, tile.totals);
    }
    for (int i = 0; i < plan->job_count; i++)
        end = stn_max(end, tile.tasks[i].region.to[STN_PLANE] + plan->jobs[i].lag);
    for (int64_t front = all.from[STN_PLANE]; front < end; front += walk->tiling.batch) {
        for (int place = plan->chain->port_count; place < plan->place_count; place++) {
            stn_view *ring = &tile.views[place];
            ring->first += front - plan->places[place].last_lag - ring->first >= ring->planes
                               ? ring->planes
                               : 0;
        }
        if (walk->tiling.prefetches)
            stn_look_ahead(&tile, front + walk->tiling.batch);
        for (int i = 0; i < plan->job_count; i++) {
            int64_t from = front - plan->jobs[i].lag;
            stn_run_task(&tile, &plan->jobs[i], &tile.tasks[i], from, from + walk->tiling.batch);
        }
    }
#ifdef __SSE2__
    if (walk->tiling.streams)
        __builtin_ia32_sfence();
#endif
    return evaluations;
}

int64_t stn_share_tile(const stn_walk *walk, int thread, int threads) {
    const stn_plan *plan = &walk->plan;
    stn_tile tile = stn_enter_tile(walk, thread, 0);
    stn_box all = stn_with_halo(&tile, &plan->halo);
    int64_t evaluations = stn_start_tile(&tile, 0, &all);
    int64_t planes = plan->extent[STN_PLANE];
    int64_t from = thread == 0 ? -STN_FAR : (planes * thread / threads) & -4;
    int64_t to = thread == threads - 1 ? STN_FAR : (planes * (thread + 1) / threads) & -4;
    for (int i = 0; i < plan->job_count; i++) {
        stn_run_task(&tile, &plan->jobs[i], &tile.tasks[i], from, to);
#ifdef _OPENMP
#pragma omp barrier
#endif
    }
    return thread == 0 ? evaluations : 0;
}
