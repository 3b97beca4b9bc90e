// Chooses the tiles and the depth, from a model of the work and of this machine's caches.
#include "targets/runtime/host.h"
#include "targets/runtime/walker.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    STN_MAX_NOMINAL_THREADS = 128,
    STN_MAX_HALO = 4096,   // keeps lags and halos far from overflow
    STN_SMALL_WORK = 8192, // vector operations in a step, below which one tile on one thread wins
};

// Rough costs in cycles of one core.
#define STN_OPERATION_COST 0.35
#define STN_MEMORY_BYTE_COST 0.25
#define STN_SHARED_CACHE_BYTE_COST 0.012
#define STN_COPIED_BYTE_COST 0.05 // between a ring and a field that is in a cache
#define STN_CALL_COST 60.0
#define STN_ROW_COST 15.0
#define STN_BARRIER_COST 1500.0
#define STN_BLOCK_COST 4000.0

// What one step asks of one point.
typedef struct {
    double points, operations;
    double halo[STN_AXES];
    double ring_bytes, ring_lag,
        spare_planes; // rings hold `depth * ring_lag + spare_planes` planes
    double touched_bytes, read_bytes, written_bytes;
    double own_cache, shared_cache, byte_cost;
    bool wraps[STN_AXES];
    int64_t steps;
} stn_model;

// sysconf would give the sum of all third-level caches in a package, where a core can use only one.
static STN_COLD int64_t stn_cache_bytes(const char *path, int64_t usual) {
    char text[32] = "";
    FILE *file = fopen(path, "re");
    if (file) {
        (void)!fgets(text, sizeof text, file);
        fclose(file);
    }
    int64_t kilobytes = strtoll(text, NULL, 10);
    return kilobytes > 0 ? kilobytes << 10 : usual;
}

static void stn_measure_step(stn_model *model, const stn_plan *plan) {
    const stn_chain *chain = plan->chain;
    for (int axis = 0; axis < STN_AXES; axis++) {
        model->halo[axis] = (double)(plan->halo.high[axis] - plan->halo.low[axis]) / plan->depth;
        model->wraps[axis] = chain->periodic[axis] || plan->extent[axis] < plan->whole[axis];
    }
    for (const stn_place *ring = plan->places + chain->port_count;
         ring < plan->places + plan->place_count; ring++)
        model->ring_bytes += ring->bytes;
    model->ring_lag = (double)plan->halo.high[STN_PLANE] / plan->depth;
    model->spare_planes = model->halo[STN_PLANE] / 2;
    for (const stn_port *port = chain->ports; port < chain->ports + chain->port_count; port++) {
        model->read_bytes += (port->input >= 0) * stn_type_bytes(port->field->type);
        model->written_bytes += (port->output >= 0) * stn_type_bytes(port->field->type);
    }
    model->touched_bytes = model->read_bytes + model->written_bytes;
}

int64_t stn_shared_cache_bytes(stn_context *context) {
    stn_schedule *schedule = stn_context_schedule(context);
    if (schedule->own_cache_bytes == 0) {
        schedule->own_cache_bytes =
            stn_cache_bytes("/sys/devices/system/cpu/cpu0/cache/index2/size", 512 << 10);
        schedule->shared_cache_bytes =
            stn_cache_bytes("/sys/devices/system/cpu/cpu0/cache/index3/size", 8 << 20);
    }
    return schedule->shared_cache_bytes;
}

static void stn_measure_machine(stn_context *context, stn_model *model) {
    model->shared_cache = 0.4 * (double)stn_shared_cache_bytes(context);
    model->own_cache = 0.6 * (double)stn_context_schedule(context)->own_cache_bytes;
    model->byte_cost = model->points * model->read_bytes < model->shared_cache
                           ? STN_COPIED_BYTE_COST
                           : STN_MEMORY_BYTE_COST;
}

// What a tile's overlap makes of it.
typedef struct {
    double computed, loaded; // points, for each point of its own
    double plane;            // the points in one plane of a ring
} stn_overlap;

static stn_overlap stn_overlap_of(const stn_model *model, const stn_plan *plan,
                                  const stn_tiling *tiling) {
    stn_overlap overlap = {1, 1, 1};
    for (int axis = 0; axis < STN_AXES; axis++) {
        double size = (double)tiling->size[axis];
        double halo = tiling->count[axis] > 1 || model->wraps[axis] ? model->halo[axis] : 0;
        // A whole vector is computed wherever a part of one is needed.
        double waste = axis == STN_LANE ? plan->chain->groups[0].lanes / 2.0 : 0;
        overlap.computed *= 1 + (halo * (tiling->depth - 1) / 2 + waste) / size;
        overlap.loaded *= 1 + halo * tiling->depth / size;
        overlap.plane *= axis == STN_PLANE ? 1 : size + halo * tiling->depth;
    }
    return overlap;
}

// What a point pays in each step for rings that do not fit the core's own cache.
static double stn_spill_cost(const stn_model *model, const stn_tiling *tiling, double plane) {
    double rings = plane * model->ring_bytes *
                   (tiling->depth * model->ring_lag + model->spare_planes + tiling->batch);
    if (rings <= model->own_cache)
        return 0;
    // A job finds its operands in the core's own cache only as far as its window of planes fits.
    double window = plane * model->read_bytes * (model->halo[STN_PLANE] + tiling->batch);
    return model->touched_bytes * (1 + stn_min_f64(window / model->own_cache, 3)) *
           (rings * tiling->threads <= model->shared_cache ? STN_SHARED_CACHE_BYTE_COST
                                                           : STN_MEMORY_BYTE_COST);
}

// Cycles for each point and step.
static double stn_tiling_cost(const stn_model *model, const stn_plan *plan,
                              const stn_tiling *tiling) {
    stn_overlap overlap = stn_overlap_of(model, plan, tiling);
    double width = (double)tiling->size[STN_LANE];
    double calls = STN_CALL_COST / (tiling->batch * (double)tiling->size[STN_ROW]);
    double work = model->operations * STN_OPERATION_COST +
                  stn_spill_cost(model, tiling, overlap.plane) +
                  plan->chain->group_count * (STN_ROW_COST + calls) / width;
    double framed = (overlap.loaded - 1) * model->written_bytes;
    double moved = model->read_bytes * overlap.loaded + model->written_bytes + 2 * framed;
    // Short stretches of rows defeat the hardware's prefetching.
    moved *= tiling->count[STN_LANE] > 1 ? 1 + 128 / width : 1;
    double cost = overlap.computed * work + moved * model->byte_cost / tiling->depth;
    // The frames stay well below another copy of the fields.
    if (overlap.loaded > 1.5 && framed * model->points > model->own_cache && tiling->depth > 1)
        cost *= 100;
    int64_t tiles = stn_tile_count(tiling);
    int64_t rounds = (tiles + tiling->threads - 1) / tiling->threads;
    return cost * (double)rounds / (double)tiles +
           (tiling->threads > 1 ? STN_BLOCK_COST / (tiling->depth * model->points) : 0);
}

static void stn_cut_axis(stn_tiling *tiling, const stn_plan *plan, int axis, int64_t size) {
    tiling->size[axis] = stn_min(size, plan->extent[axis]);
    tiling->count[axis] = (plan->extent[axis] - 1) / tiling->size[axis] + 1;
}

// Into equal parts, or nearly so.
static void stn_divide_axis(stn_tiling *tiling, const stn_plan *plan, int axis, int64_t parts) {
    int64_t size = (plan->extent[axis] - 1) / parts + 1;
    stn_cut_axis(tiling, plan, axis, stn_round_up(size, axis == STN_LANE ? 64 : size > 4 ? 2 : 1));
}

// The planes are cut only as far as it takes to give all threads the same number of tiles.
static void stn_balance(stn_tiling *tiling, const stn_plan *plan) {
    int64_t columns = tiling->count[STN_ROW] * tiling->count[STN_LANE];
    int64_t parts = 1;
    while (parts * columns % tiling->threads != 0 && parts * columns < 8 * (int64_t)tiling->threads)
        parts++;
    stn_divide_axis(tiling, plan, STN_PLANE, parts);
}

static void stn_search_shapes(const stn_model *model, const stn_plan *plan,
                              const stn_schedule *forced, stn_tiling trial, stn_tiling *best,
                              double *best_cost) {
    for (int64_t columns = 1;
         columns == 1 || (!forced->width && plan->extent[STN_LANE] / columns >= 128);
         columns *= 2) {
        for (int64_t bands = 1;
             bands == 1 || (!forced->height && plan->extent[STN_ROW] / bands >= 4);
             bands += (bands + 1) / 2) {
            stn_divide_axis(&trial, plan, STN_LANE, columns);
            stn_divide_axis(&trial, plan, STN_ROW, bands);
            if (forced->width)
                stn_cut_axis(&trial, plan, STN_LANE, forced->width);
            if (forced->height)
                stn_cut_axis(&trial, plan, STN_ROW, forced->height);
            stn_balance(&trial, plan);
            if (forced->height && plan->chain->rank == 2)
                stn_cut_axis(&trial, plan, STN_PLANE, forced->height);
            double cost = stn_tiling_cost(model, plan, &trial);
            if (cost < *best_cost) {
                *best_cost = cost;
                *best = trial;
            }
        }
    }
}

static int stn_deepest(const stn_model *model, int64_t wanted) {
    double reach = 1 + model->halo[STN_PLANE] + model->halo[STN_ROW] + model->halo[STN_LANE];
    return (int)stn_max(1, stn_min(stn_min(wanted, model->steps), (int64_t)(STN_MAX_HALO / reach)));
}

// Each thread must have the planes that its ghost planes copy, in every layer.
static bool stn_can_share(const stn_plan *plan, int threads) {
    int64_t share = plan->extent[STN_PLANE] / threads;
    for (const stn_layer *layer = plan->chain->layers;
         layer < plan->chain->layers + plan->chain->layer_count; layer++)
        if (share < 4 + layer->ghost_width[STN_PLANE] + 1 + plan->extent[STN_PLANE] -
                        layer->extent[STN_PLANE])
            return false;
    return threads > 1 && plan->chain->totals.count == 0 && !plan->held;
}

static double stn_shared_cost(const stn_model *model, const stn_plan *plan,
                              const stn_tiling *tiling) {
    double rings = model->points * model->ring_bytes;
    if (!stn_can_share(plan, tiling->threads) || rings > model->shared_cache / 2)
        return INFINITY;
    stn_model resident = *model;
    resident.ring_bytes = 0;
    double spill = rings > model->own_cache * tiling->threads
                       ? STN_SHARED_CACHE_BYTE_COST * model->touched_bytes
                       : 0;
    return (stn_tiling_cost(&resident, plan, tiling) + spill) / tiling->threads +
           STN_BARRIER_COST * (plan->chain->group_count + 2.0 / tiling->depth) / model->points;
}

static void stn_search(const stn_model *model, const stn_plan *plan, const stn_schedule *forced,
                       stn_tiling *best) {
    stn_tiling trial = *best;
    double best_cost = INFINITY;
    int deepest = stn_deepest(model, forced->depth ? forced->depth : STN_MAX_DEPTH);
    deepest = plan->chain->clocks ? (int)stn_min(deepest, STN_MAX_DEPTH) : deepest;
    for (int depth = deepest; depth >= (forced->depth ? deepest : 1); depth = depth * 3 / 4) {
        // Blocks of equal depth leave no short one at the end.
        int64_t blocks = (model->steps - 1) / depth + 1;
        trial.depth = forced->depth ? depth : (int)((model->steps - 1) / blocks + 1);
        stn_search_shapes(model, plan, forced, trial, best, &best_cost);
        // One tile that spans the grid can be asked for, and then the threads share it.
        bool is_whole =
            forced->width >= plan->extent[STN_LANE] &&
            forced->height >= plan->extent[plan->chain->rank == 3 ? STN_ROW : STN_PLANE];
        double cost = stn_shared_cost(model, plan, &trial);
        if (is_whole ? isfinite(cost) : cost < best_cost && !forced->width && !forced->height) {
            best_cost = is_whole ? 0 : cost;
            *best = trial;
            best->is_shared = true;
        }
    }
}

static int stn_batch_planes(const stn_plan *plan) {
    const stn_chain *chain = plan->chain;
    int batch = chain->rank == 3 ? 2 : 1;
    for (int g = 0; g < chain->group_count; g++)
        batch = (int)stn_max(batch, stn_max(chain->groups[g].block[STN_PLANE],
                                            chain->rank == 2 ? chain->groups[g].lanes / 4 : 1));
    // Small planes are taken many at a time, or the walker would cost more than the work.
    while (batch < 64 && batch < plan->extent[STN_PLANE] &&
           (batch * plan->extent[STN_ROW] * stn_min(plan->extent[STN_LANE], 512) < 4096))
        batch *= 2;
    return batch;
}

// Whether another tile shape would change the last bits of a total. No option may do that.
static bool stn_tiles_round(const stn_chain *chain) {
    for (int i = 0; i < chain->totals.count; i++)
        if (chain->totals.items[i].is_float && chain->totals.items[i].combiner < STN_LEAST)
            return true;
    return false;
}

// The tiles fix the order of a reduction, so they are cut for a team that depends on the work
// alone.
static int stn_nominal_threads(const stn_model *model) {
    int threads = 1;
    while (threads < STN_MAX_NOMINAL_THREADS &&
           (double)threads * threads * threads * STN_SMALL_WORK <=
               model->points * model->operations)
        threads *= 2;
    return threads;
}

int stn_choose_tiling(stn_context *context, stn_plan *plan, int64_t steps, stn_tiling *tiling) {
    const stn_chain *chain = plan->chain;
    static const stn_schedule no_choice = {0, 0, 0, 0, 0};
    const stn_schedule *forced =
        stn_tiles_round(chain) ? &no_choice : stn_context_schedule(context);
    stn_model model = {.steps = steps, .points = 1};
    *tiling = (stn_tiling){.depth = 1, .threads = 1, .batch = stn_batch_planes(plan)};
    for (int axis = 0; axis < STN_AXES; axis++) {
        stn_cut_axis(tiling, plan, axis, plan->extent[axis]);
        model.points *= (double)plan->extent[axis];
    }
    for (int g = 0; g < chain->group_count; g++)
        model.operations += (double)chain->groups[g].cost / chain->groups[g].lanes;
    bool is_forced = forced->width || forced->height || forced->depth;
    bool is_small = !is_forced && model.points * model.operations < STN_SMALL_WORK;
    if (is_small && steps == 1)
        return STN_OK;
    if (stn_make_plan(context, plan, (int)stn_min(steps, 2)) != STN_OK)
        return STN_ERROR_MEMORY;
    stn_measure_step(&model, plan);
    stn_measure_machine(context, &model);
    int threads = chain->uses_threads && !is_small ? stn_threads(context) : 1;
    tiling->threads = chain->totals.count > 0 ? stn_nominal_threads(&model) : threads;
    stn_search(&model, plan, forced, tiling);
    tiling->threads = threads;
    tiling->streams =
        !tiling->is_shared && model.points * model.touched_bytes > 2 * model.shared_cache;
    // Where computing is the smaller part, a plain copy at full speed is the best prefetch.
    tiling->prefetches =
        model.byte_cost == STN_MEMORY_BYTE_COST && !tiling->is_shared &&
        tiling->depth * model.operations * STN_OPERATION_COST > model.read_bytes * model.byte_cost;
    return STN_OK;
}
