// Runs a plan: each tile streams its planes through all jobs.
#include "targets/runtime/host.h"
#include "targets/runtime/nest.h"
#include "targets/runtime/walker.h"

enum { STN_CACHE_LINE = 64 };

// One block of steps over all tiles.
typedef struct {
    stn_context *context;
    stn_plan plan;
    stn_tiling tiling;
    int64_t first_step;
    int lanes;              // the most of any group
    int margin[STN_AXES];   // how far beyond the grid a group can read
    int64_t ring[STN_AXES]; // the rows and the elements of a ring's plane
    int64_t scratch_bytes;  // of one thread
    int64_t frame_bytes;    // of one tile
    char *frames;
} stn_walk;

// One thread's state for the tile that it is in.
typedef struct {
    const stn_walk *walk;
    stn_box owned;
    stn_task *tasks;
    stn_view *views;
    char *rings;
} stn_tile;

static const stn_layer *stn_job_layer(const stn_plan *plan, const stn_job *job, int write) {
    return plan->values[job->values[job->group ? job->group->read_count + write : 0]].layer;
}

// An odd number of cache lines, so that rows and planes spread over all sets of a cache.
static int64_t stn_odd_lines(int64_t bytes) {
    return stn_round_up(bytes, STN_CACHE_LINE) | STN_CACHE_LINE;
}

static stn_view stn_ring_layout(const stn_walk *walk, const stn_place *ring) {
    int64_t row_bytes = stn_odd_lines(walk->ring[STN_LANE] * ring->bytes);
    return (stn_view){0, stn_odd_lines(row_bytes * walk->ring[STN_ROW]), row_bytes, 0,
                      ring->last_lag - ring->first_lag + walk->tiling.batch};
}

static stn_view stn_field_view(const stn_chain *chain, const stn_port *port) {
    const stn_field *field = port->field;
    int64_t bytes = stn_type_bytes(field->type);
    int leading = field->rank - chain->rank;
    stn_view view = {(intptr_t)field->data, chain->rank > 1 ? field->stride[leading] * bytes : 0,
                     chain->rank > 2 ? field->stride[leading + 1] * bytes : 0, 0, INT64_MAX};
    for (int axis = 0; axis < leading; axis++)
        view.origin += port->component[axis] * field->stride[axis] * bytes;
    return view;
}

static bool stn_any_wraps(const stn_chain *chain, int axis) {
    for (int i = 0; i < chain->layer_count; i++)
        if (stn_wraps(chain, &chain->layers[i], axis))
            return true;
    return false;
}

static void stn_find_margins(stn_walk *walk) {
    const stn_chain *chain = walk->plan.chain;
    for (int axis = 0; axis < STN_AXES; axis++) {
        int64_t margin = 0;
        for (const stn_layer *layer = chain->layers; layer < chain->layers + chain->layer_count;
             layer++) {
            walk->plan.extent[axis] = stn_max(walk->plan.extent[axis], layer->extent[axis]);
            margin = stn_max(margin, layer->ghost_width[axis]);
        }
        for (const stn_group *group = chain->groups; group < chain->groups + chain->group_count;
             group++) {
            walk->lanes = (int)stn_max(walk->lanes, group->lanes);
            for (const stn_reach *reach = group->reads; reach < group->reads + group->read_count;
                 reach++)
                margin = stn_max(margin, stn_max(-reach->low[axis], reach->high[axis]));
        }
        walk->margin[axis] = stn_any_wraps(chain, axis) ? INT32_MAX : (int)margin;
    }
}

// The bytes that a load must save for a tile before any tile stores into its field.
static int64_t stn_frame_bytes(const stn_walk *walk, const stn_job *load) {
    const stn_layer *layer = stn_job_layer(&walk->plan, load, 0);
    int64_t with_halo = 1;
    int64_t own = 1;
    for (int axis = 0; axis < STN_AXES; axis++) {
        bool has_halo = walk->tiling.count[axis] > 1 || stn_wraps(walk->plan.chain, layer, axis);
        // Where another layer is larger, a tile's own points include ghost cells of this one.
        int64_t ghosts =
            layer->extent[axis] < walk->plan.extent[axis] ? layer->ghost_width[axis] : 0;
        with_halo *= walk->tiling.size[axis] +
                     (has_halo ? load->halo.high[axis] - load->halo.low[axis] + ghosts : 0);
        own *= walk->tiling.size[axis];
    }
    return walk->plan.chain->ports[load->port].output < 0
               ? 0
               : (with_halo - own) * stn_type_bytes(layer->type);
}

static int64_t stn_tile_count(const stn_tiling *tiling) {
    return tiling->count[STN_PLANE] * tiling->count[STN_ROW] * tiling->count[STN_LANE];
}

static int64_t stn_tile_state_bytes(const stn_plan *plan) {
    return stn_round_up(plan->job_count * (int64_t)sizeof(stn_task) +
                            plan->place_count * (int64_t)sizeof(stn_view),
                        STN_CACHE_LINE);
}

static int stn_prepare_block(stn_walk *walk, int depth) {
    stn_plan *plan = &walk->plan;
    if (plan->depth != depth && stn_make_plan(walk->context, plan, depth) != STN_OK)
        return STN_ERROR_MEMORY;
    for (int axis = STN_ROW; axis < STN_AXES; axis++)
        walk->ring[axis] =
            stn_min(walk->tiling.size[axis] + plan->halo.high[axis] - plan->halo.low[axis],
                    plan->extent[axis] + 2 * (int64_t)walk->margin[axis]);
    walk->ring[STN_LANE] += 4 * (int64_t)walk->lanes; // for whole vectors, and the ones beside them
    walk->scratch_bytes = stn_tile_state_bytes(plan);
    for (int place = plan->chain->port_count; place < plan->place_count; place++) {
        stn_view ring = stn_ring_layout(walk, &plan->places[place]);
        walk->scratch_bytes += ring.plane_bytes * ring.planes;
    }
    walk->frame_bytes = 0;
    for (stn_job *job = plan->jobs; job < plan->jobs + plan->job_count && job->kind == STN_JOB_LOAD;
         job++) {
        int64_t bytes = stn_frame_bytes(walk, job);
        job->frame_offset = bytes > 0 ? walk->frame_bytes : -1;
        walk->frame_bytes += bytes;
    }
    walk->frames = stn_private(walk->context, 0, STN_SLOT_FRAMES,
                               walk->frame_bytes * stn_tile_count(&walk->tiling));
    bool has_memory = walk->frames != NULL;
    for (int thread = 0; has_memory && thread < walk->tiling.threads; thread++)
        has_memory =
            stn_private(walk->context, thread, STN_SLOT_RINGS, walk->scratch_bytes) != NULL;
    return has_memory ? STN_OK : STN_ERROR_MEMORY;
}

static stn_box stn_clip(stn_box box, const stn_box *bounds, const bool *is_open) {
    for (int axis = 0; axis < STN_AXES; axis++) {
        box.from[axis] =
            is_open[axis] ? box.from[axis] : stn_max(box.from[axis], bounds->from[axis]);
        box.to[axis] = is_open[axis] ? box.to[axis] : stn_min(box.to[axis], bounds->to[axis]);
    }
    return box;
}

// The part of a box in which a layer has values of its own.
static stn_box stn_inside(const stn_chain *chain, const stn_layer *layer, const stn_box *box,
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
                               walk->plan.extent[axis] + walk->margin[axis]);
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

static void stn_start_task(stn_tile *tile, int number, int64_t tile_number) {
    const stn_plan *plan = &tile->walk->plan;
    const stn_job *job = &plan->jobs[number];
    stn_task *task = &tile->tasks[number];
    *task = (stn_task){.region = stn_with_halo(tile, &job->halo)};
    if (job->group) {
        stn_start_group_task(plan, job, task);
        return;
    }
    const stn_layer *layer = stn_job_layer(plan, job, 0);
    task->box = stn_inside(plan->chain, layer, &task->region, job->kind == STN_JOB_LOAD);
    task->has_ghosts = job->kind == STN_JOB_LOAD && stn_needs_ghosts(layer, &task->region);
    if (job->frame_offset >= 0)
        task->frame =
            tile->walk->frames + tile_number * tile->walk->frame_bytes + job->frame_offset;
}

static stn_tile stn_enter_tile(const stn_walk *walk, int thread, int64_t number) {
    const stn_plan *plan = &walk->plan;
    stn_tile tile = {.walk = walk,
                     .tasks =
                         stn_private(walk->context, thread, STN_SLOT_RINGS, walk->scratch_bytes)};
    tile.views = (stn_view *)(tile.tasks + plan->job_count);
    tile.rings = (char *)tile.tasks + stn_tile_state_bytes(plan);
    for (int axis = STN_AXES - 1; axis >= 0; axis--) {
        tile.owned.from[axis] = number % walk->tiling.count[axis] * walk->tiling.size[axis];
        tile.owned.to[axis] =
            stn_min(tile.owned.from[axis] + walk->tiling.size[axis], plan->extent[axis]);
        number /= walk->tiling.count[axis];
    }
    for (int port = 0; port < plan->chain->port_count; port++)
        tile.views[port] = stn_field_view(plan->chain, &plan->chain->ports[port]);
    return tile;
}

static void stn_save_frames(const stn_walk *walk, int thread, int64_t number) {
    stn_tile tile = stn_enter_tile(walk, thread, number);
    for (int i = 0; i < walk->plan.job_count && walk->plan.jobs[i].kind == STN_JOB_LOAD; i++) {
        const stn_job *job = &walk->plan.jobs[i];
        stn_task *task = &tile.tasks[i];
        stn_start_task(&tile, i, number);
        if (task->frame && stn_volume(&task->box) > 0)
            stn_load_box(NULL, &tile.views[job->port], stn_job_layer(&walk->plan, job, 0),
                         &task->box, &tile.owned, &task->frame);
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
        view->first = front - ring->last_lag;
        memory += view->plane_bytes * view->planes;
    }
}

// Whole blocks go to the fast body, and what surrounds them to the general one.
static void stn_compute(const stn_tile *tile, const stn_job *job, stn_box box, bool rounds_out) {
    const stn_group *group = job->group;
    const void *const *captured = tile->walk->plan.chain->captured;
    int64_t step = tile->walk->first_step + job->step;
    int64_t lanes = group->lanes;
    if (rounds_out) {
        box.from[STN_LANE] &= -lanes;
        box.to[STN_LANE] = stn_round_up(box.to[STN_LANE], lanes);
    }
    if (step < group->first_block_step) {
        group->edges(captured, tile->views, job->places, &box, step);
        return;
    }
    stn_box blocks;
    for (int axis = 0; axis < STN_AXES; axis++) {
        int64_t from = stn_max(box.from[axis], group->interior.from[axis]);
        int64_t to = stn_min(box.to[axis], group->interior.to[axis]);
        from = stn_min(axis == STN_LANE ? stn_round_up(from, lanes) : from, box.to[axis]);
        blocks.from[axis] = from;
        blocks.to[axis] =
            from + (stn_max(to - from, 0) & -(axis == STN_LANE ? lanes : group->block[axis]));
    }
    if (stn_volume(&blocks) > 0)
        group->blocks(captured, tile->views, job->places, &blocks, step);
    for (int axis = 0; axis < STN_AXES; axis++) {
        stn_box edge = box;
        edge.to[axis] = blocks.from[axis];
        if (edge.from[axis] < edge.to[axis])
            group->edges(captured, tile->views, job->places, &edge, step);
        edge.from[axis] = blocks.to[axis];
        edge.to[axis] = box.to[axis];
        if (edge.from[axis] < edge.to[axis])
            group->edges(captured, tile->views, job->places, &edge, step);
        box.from[axis] = blocks.from[axis];
        box.to[axis] = blocks.to[axis];
    }
}

static stn_box stn_planes_of(stn_box box, int64_t from, int64_t to) {
    box.from[STN_PLANE] = stn_max(box.from[STN_PLANE], from);
    box.to[STN_PLANE] = stn_min(box.to[STN_PLANE], to);
    return box;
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

static void stn_run_task(stn_tile *tile, const stn_job *job, stn_task *task, int64_t from,
                         int64_t to) {
    const stn_plan *plan = &tile->walk->plan;
    if (to <= task->region.from[STN_PLANE] || from >= task->region.to[STN_PLANE])
        return;
    stn_box box = stn_planes_of(task->box, from, to);
    const stn_view *views = tile->views;
    if (stn_volume(&box) > 0) {
        if (job->kind == STN_JOB_GROUP)
            stn_compute(tile, job, box, task->rounds_out);
        else if (job->kind == STN_JOB_LOAD)
            stn_load_box(&views[job->places[0]], &views[job->port], stn_job_layer(plan, job, 0),
                         &box, &tile->owned, &task->frame);
        else
            stn_copy_box(&views[job->port], &views[job->places[0]], &box,
                         plan->places[job->port].bytes);
    }
    if (job->group && job->group->write_count == 0)
        stn_probe_planes(tile, job, task, from, to);
    else if (task->copies_priors || task->has_ghosts || (job->group && job->group->probe))
        stn_finish_results(tile, job, task, from, to);
}

// Returns the number of points that it evaluates.
static int64_t stn_run_tile(const stn_walk *walk, int thread, int64_t number) {
    const stn_plan *plan = &walk->plan;
    stn_tile tile = stn_enter_tile(walk, thread, number);
    stn_box all = stn_with_halo(&tile, &plan->halo);
    int64_t end = 0;
    int64_t evaluations = 0;
    for (int i = 0; i < plan->job_count; i++) {
        stn_start_task(&tile, i, number);
        end = stn_max(end, tile.tasks[i].region.to[STN_PLANE] + plan->jobs[i].lag);
        evaluations += plan->jobs[i].group ? stn_volume(&tile.tasks[i].box) : 0;
    }
    stn_lay_out_rings(&tile, &all, all.from[STN_PLANE]);
    for (int64_t front = all.from[STN_PLANE]; front < end; front += walk->tiling.batch) {
        for (int place = plan->chain->port_count; place < plan->place_count; place++) {
            stn_view *ring = &tile.views[place];
            ring->first += front - plan->places[place].last_lag - ring->first >= ring->planes
                               ? ring->planes
                               : 0;
        }
        for (int i = 0; i < plan->job_count; i++) {
            int64_t from = front - plan->jobs[i].lag;
            stn_run_task(&tile, &plan->jobs[i], &tile.tasks[i], from, from + walk->tiling.batch);
        }
    }
    return evaluations;
}

static int64_t stn_run_tiles(const stn_walk *walk) {
    int64_t tiles = stn_tile_count(&walk->tiling);
    int64_t frames = walk->frame_bytes > 0 ? tiles : 0;
    int64_t evaluations = 0;
#ifdef _OPENMP
    if (walk->tiling.threads > 1 && tiles > 1) {
#pragma omp parallel num_threads(walk->tiling.threads) reduction(+ : evaluations)
        {
            if (frames > 0) {
#pragma omp for schedule(static)
                for (int64_t tile = 0; tile < frames; tile++)
                    stn_save_frames(walk, stn_thread_number(), tile);
            }
#pragma omp for schedule(static) nowait
            for (int64_t tile = 0; tile < tiles; tile++)
                evaluations += stn_run_tile(walk, stn_thread_number(), tile);
        }
        return evaluations;
    }
#endif
    for (int64_t tile = 0; tile < frames; tile++)
        stn_save_frames(walk, 0, tile);
    for (int64_t tile = 0; tile < tiles; tile++)
        evaluations += stn_run_tile(walk, 0, tile);
    return evaluations;
}

static void stn_count_block(const stn_walk *walk, int64_t evaluations) {
    const stn_chain *chain = walk->plan.chain;
    stn_counts *counts = stn_context_counts(walk->context);
    counts->passes++;
    counts->evaluations += evaluations;
    counts->moved_bytes += walk->frame_bytes * stn_tile_count(&walk->tiling);
    for (const stn_port *port = chain->ports; port < chain->ports + chain->port_count; port++) {
        const int64_t *extent = chain->layers[port->input >= 0 ? port->input : port->output].extent;
        counts->moved_bytes += extent[0] * extent[1] * extent[2] *
                               stn_type_bytes(port->field->type) *
                               ((port->input >= 0) + (port->output >= 0));
    }
}

int stn_run_chain(stn_context *context, const stn_chain *chain, int64_t steps) {
    stn_walk walk = {.context = context, .plan = {.chain = chain}};
    stn_find_margins(&walk);
    int status = steps > 0 ? stn_locate_points(context, chain) : STN_OK;
    if (status != STN_OK || steps <= 0)
        return status;
    if (walk.plan.extent[0] == 0 || walk.plan.extent[1] == 0 || walk.plan.extent[2] == 0) {
        stn_visit_walls(chain, steps);
        return STN_OK;
    }
    status = stn_choose_tiling(context, &walk.plan, steps, &walk.tiling);
    while (status == STN_OK && walk.first_step < steps) {
        int depth = (int)stn_min(walk.tiling.depth, steps - walk.first_step);
        if (walk.first_step == 0 || depth != walk.plan.depth)
            status = stn_prepare_block(&walk, depth);
        if (status != STN_OK)
            break;
        stn_count_block(&walk, stn_run_tiles(&walk));
        walk.first_step += depth;
        if (chain->reports_progress)
            status = stn_progress(context, walk.first_step, steps);
    }
    return status;
}
