// Runs a chain: one block of steps after another, each over all tiles.
#include "targets/runtime/host.h"
#include "targets/runtime/nest.h"
#include "targets/runtime/walker.h"

#ifdef _OPENMP
#include <omp.h>
#endif

static bool stn_any_wraps(const stn_chain *chain, int axis) {
    for (int i = 0; i < chain->layer_count; i++)
        if (stn_wraps(chain, &chain->layers[i], axis))
            return true;
    return false;
}

void stn_find_margins(stn_walk *walk) {
    const stn_chain *chain = walk->plan.chain;
    for (int axis = 0; axis < STN_AXES; axis++) {
        int64_t margin = 0;
        for (const stn_layer *layer = chain->layers; layer < chain->layers + chain->layer_count;
             layer++) {
            walk->plan.whole[axis] = stn_max(walk->plan.whole[axis], layer->extent[axis]);
            margin = stn_max(margin, layer->ghost_width[axis]);
        }
        for (const stn_group *group = chain->groups; group < chain->groups + chain->group_count;
             group++) {
            walk->lanes = (int)stn_max(walk->lanes, group->lanes);
            for (const stn_reach *reach = group->reads; reach < group->reads + group->read_count;
                 reach++)
                margin = stn_max(margin, stn_max(-reach->low[axis], reach->high[axis]));
        }
        walk->plan.extent[axis] = walk->plan.whole[axis];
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
            layer->extent[axis] < walk->plan.whole[axis] ? layer->ghost_width[axis] : 0;
        with_halo *= walk->tiling.size[axis] +
                     (has_halo ? load->halo.high[axis] - load->halo.low[axis] + ghosts : 0);
        own *= walk->tiling.size[axis];
    }
    return walk->plan.chain->ports[load->port].output < 0
               ? 0
               : (with_halo - own) * stn_type_bytes(layer->type);
}

int stn_prepare_block(stn_walk *walk, int depth) {
    stn_plan *plan = &walk->plan;
    if (plan->depth != depth && stn_make_plan(walk->context, plan, depth) != STN_OK)
        return STN_ERROR_MEMORY;
    for (int axis = 0; axis < STN_AXES; axis++)
        walk->ring[axis] =
            stn_min(walk->tiling.size[axis] + plan->halo.high[axis] - plan->halo.low[axis],
                    plan->whole[axis] + 2 * (int64_t)walk->margin[axis]);
    walk->ring[STN_LANE] += 4 * (int64_t)walk->lanes; // for whole vectors, and the ones beside them
    int64_t ring_bytes = 0;
    for (int place = plan->chain->port_count; place < plan->place_count; place++) {
        stn_view ring = stn_ring_layout(walk, &plan->places[place]);
        ring_bytes += ring.plane_bytes * ring.planes;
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
    if (has_memory && plan->chain->totals.count > 0) {
        walk->totals = stn_private(walk->context, 0, STN_SLOT_TOTALS,
                                   stn_tile_count(&walk->tiling) * STN_MAX_TOTALS *
                                       (int64_t)sizeof(stn_scalar));
        has_memory = walk->totals != NULL;
    }
    for (int thread = 0; has_memory && thread < walk->tiling.threads; thread++)
        has_memory =
            stn_private(walk->context, thread, STN_SLOT_RINGS,
                        stn_tile_state_bytes(plan) +
                            (thread > 0 && walk->tiling.is_shared ? 0 : ring_bytes)) != NULL;
    return has_memory ? STN_OK : STN_ERROR_MEMORY;
}

static int64_t stn_run_if_chosen(const stn_walk *walk, int thread, int64_t tile,
                                 stn_tile_choice choice) {
    bool is_remote =
        STN_MAY_HAVE_RANKS && walk->remote_count > 0 && stn_tile_needs_remotes(walk, thread, tile);
    return is_remote == (choice == STN_REMOTE_TILES) ? stn_run_tile(walk, thread, tile) : 0;
}

int64_t stn_run_tiles(const stn_walk *walk, stn_tile_choice choice) {
    int64_t tiles = stn_tile_count(&walk->tiling);
    int64_t frames = walk->frame_bytes > 0 && choice == STN_LOCAL_TILES ? tiles : 0;
    int64_t evaluations = 0;
#ifdef _OPENMP
    if (walk->tiling.threads > 1 && (tiles > 1 || walk->tiling.is_shared)) {
#pragma omp parallel num_threads(walk->tiling.threads) reduction(+ : evaluations)
        {
            if (frames > 0) {
#pragma omp for schedule(static)
                for (int64_t tile = 0; tile < frames; tile++)
                    stn_save_frames(walk, stn_thread_number(), tile);
            }
            if (walk->tiling.is_shared) {
                evaluations = stn_share_tile(walk, omp_get_thread_num(), omp_get_num_threads());
            } else {
#pragma omp for schedule(static) nowait
                for (int64_t tile = 0; tile < tiles; tile++)
                    evaluations += stn_run_if_chosen(walk, stn_thread_number(), tile, choice);
            }
        }
        return evaluations;
    }
#endif
    for (int64_t tile = 0; tile < frames; tile++)
        stn_save_frames(walk, 0, tile);
    for (int64_t tile = 0; tile < tiles; tile++)
        evaluations += stn_run_if_chosen(walk, 0, tile, choice);
    return evaluations;
}

void stn_finish_block(const stn_walk *walk, int64_t evaluations, stn_scalar *totals) {
    const stn_chain *chain = walk->plan.chain;
    stn_counts *counts = stn_context_counts(walk->context);
    counts->passes++;
    counts->evaluations += evaluations;
    counts->moved_bytes += walk->frame_bytes * stn_tile_count(&walk->tiling);
    for (const stn_port *port = chain->ports; port < chain->ports + chain->port_count; port++) {
        const int64_t *extent =
            walk->plan.held ? walk->plan.extent
                            : chain->layers[port->input >= 0 ? port->input : port->output].extent;
        counts->moved_bytes += extent[0] * extent[1] * extent[2] *
                               stn_type_bytes(port->field->type) *
                               ((port->input >= 0) + (port->output >= 0));
    }
    for (int64_t tile = 0; walk->totals && tile < stn_tile_count(&walk->tiling); tile++)
        stn_add_totals(&chain->totals, totals, walk->totals + tile * STN_MAX_TOTALS);
}

void stn_advance_clocks(const stn_chain *chain, int steps) {
    stn_clocks *clocks = chain->clocks;
    if (!clocks)
        return;
    for (int i = 0; i < clocks->count; i++)
        clocks->readings[i] = stn_clocks_at(clocks, clocks->end)[i];
    for (clocks->first = clocks->end; clocks->end < clocks->first + steps; clocks->end++)
        chain->clocks->tick(chain->captured, clocks->end);
}

// No tile runs, but the clocks go on, and receivers still read the constant walls.
static void stn_run_empty_grid(const stn_chain *chain, int64_t steps) {
    bool has_work = chain->clocks != NULL;
    for (int g = 0; g < chain->group_count; g++)
        has_work |= chain->groups[g].probe != NULL;
    for (int64_t step = 0; has_work && step < steps; step++) {
        stn_advance_clocks(chain, 1);
        stn_visit_walls(chain, step);
    }
}

int stn_run_chain(stn_context *context, const stn_chain *chain, int64_t steps, stn_scalar *totals) {
    stn_walk walk = {.context = context, .plan = {.chain = chain}};
    stn_find_margins(&walk);
    int status = steps > 0 ? stn_locate_points(context, chain) : STN_OK;
    if (status != STN_OK || steps <= 0)
        return status;
    if (!stn_has_tiles(&walk.plan)) {
        stn_run_empty_grid(chain, steps);
        return STN_OK;
    }
    status = stn_choose_tiling(context, &walk.plan, steps, &walk.tiling);
    while (status == STN_OK && walk.first_step < steps) {
        int depth = (int)stn_min(walk.tiling.depth, steps - walk.first_step);
        if (walk.first_step == 0 || depth != walk.plan.depth)
            status = stn_prepare_block(&walk, depth);
        if (status != STN_OK)
            break;
        stn_advance_clocks(chain, depth);
        stn_finish_block(&walk, stn_run_tiles(&walk, STN_LOCAL_TILES), totals);
        walk.first_step += depth;
        if (chain->reports_progress)
            status = stn_progress(context, walk.first_step, steps);
    }
    return status;
}
