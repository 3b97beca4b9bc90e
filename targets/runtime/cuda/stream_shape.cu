// Chooses the depth and the tiles of a chain's next launch, from the grid and the device's limits.
#include "targets/runtime/cuda/stream.cuh"
#include "targets/runtime/nest.h"

enum {
    STN_MAX_TILE_PLANES = 1 << 20,
    STN_WAVES = 4, // of blocks on each processor, so that the last one matters little
};

static int stn_overlap(const stn_stream_plan *plan, int axis) {
    return plan->halo.high[axis] - plan->halo.low[axis];
}

static void stn_cut(stn_stream *stream, int axis, int64_t size) {
    stream->size[axis] = (int)stn_max(
        1, stn_min(size, stream->extent[axis] + (axis == STN_LANE ? stream->points - 1 : 0)));
    stream->size[axis] -= axis == STN_LANE ? stream->size[axis] % stream->points : 0;
    stream->count[axis] = stn_divide_up(stream->extent[axis], stream->size[axis]);
}

// Returns the threads that all tiles of one plane take, or INT64_MAX if the overlap fills the
// block.
static int64_t stn_try_block(stn_stream *stream, const stn_stream_plan *plan, int64_t across,
                             int64_t down, stn_launch *launch) {
    int64_t width = across * stream->points - stn_overlap(plan, STN_LANE);
    int64_t height = stn_min(down, stream->threads / across) - stn_overlap(plan, STN_ROW);
    if (width < 1 || height < 1)
        return INT64_MAX;
    stn_cut(stream, STN_LANE, width);
    stn_cut(stream, STN_ROW, height);
    launch->block =
        dim3((unsigned)across, (unsigned)(stream->size[STN_ROW] + stn_overlap(plan, STN_ROW)));
    return stream->count[STN_LANE] * stream->count[STN_ROW] *
           stn_divide_up(across * launch->block.y, STN_WARP);
}

static void stn_choose_block(stn_stream *stream, const stn_stream_plan *plan,
                             const stn_schedule *forced, stn_launch *launch) {
    int64_t down = forced->height && stream->rank == 3
                       ? stn_min(forced->height, stream->threads) + stn_overlap(plan, STN_ROW)
                       : stream->threads;
    int64_t wanted = stn_divide_up(stn_min(forced->width, INT32_MAX) + stn_overlap(plan, STN_LANE),
                                   stream->points);
    if (forced->width && stn_try_block(stream, plan, wanted, down, launch) < INT64_MAX)
        return;
    // Rows of 8 threads or more keep their accesses in whole lines of the cache.
    int64_t best = 0;
    int64_t least = INT64_MAX;
    for (int64_t across = 8; across <= stream->threads; across += 8) {
        int64_t cost = stn_try_block(stream, plan, across, down, launch);
        best = cost <= least ? across : best;
        least = stn_min(least, cost);
    }
    stn_try_block(stream, plan, best, down, launch);
}

// A tile spends planes on filling its rings, so the planes are cut only as far as fills the device.
static int64_t stn_tile_planes(const stn_stream *stream, const stn_stream_plan *plan,
                               int64_t resident) {
    int64_t columns = stream->count[STN_ROW] * stream->count[STN_LANE];
    int64_t planes = stream->extent[STN_PLANE];
    int64_t best = planes;
    double least = INFINITY;
    for (int waves = 1; waves <= STN_WAVES; waves++) {
        int64_t size = stn_divide_up(planes, stn_max(1, waves * resident / columns));
        double cost = (double)stn_divide_up(columns * stn_divide_up(planes, size), resident) *
                      (double)(size + stn_overlap(plan, STN_PLANE));
        best = cost < least ? size : best;
        least = stn_min_f64(least, cost);
    }
    return best;
}

static int stn_choose_tiles(stn_context *context, stn_stream *stream, const stn_stream_plan *plan,
                            stn_launch *launch) {
    const stn_schedule *forced = stn_context_schedule(context);
    int blocks = 0;
    stn_choose_block(stream, plan, forced, launch);
    if (stn_check_cuda(context,
                       cudaFuncSetAttribute(plan->kernel,
                                            cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            plan->shared_bytes),
                       "reserve shared memory on the GPU") ||
        stn_check_cuda(context,
                       cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                           &blocks, plan->kernel, (int)(launch->block.x * launch->block.y),
                           (size_t)plan->shared_bytes),
                       "query the GPU"))
        return context->status;
    int64_t planes =
        forced->height && stream->rank == 2
            ? forced->height
            : stn_tile_planes(stream, plan, stn_max(1, blocks) * context->device->processors);
    stn_cut(stream, STN_PLANE, stn_min(planes, STN_MAX_TILE_PLANES));
    // Forced tiles may be more than a grid can hold, which the launch then reports.
    launch->grid = dim3((unsigned)stn_min(
        stream->count[STN_PLANE] * stream->count[STN_ROW] * stream->count[STN_LANE], UINT32_MAX));
    return STN_OK;
}

int stn_plan_launch(stn_context *context, stn_stream *stream, int64_t steps,
                    const stn_stream_plan **plan, stn_launch *launch) {
    int64_t forced = stn_context_schedule(context)->depth;
    int64_t deepest = forced ? stn_min(steps, forced) : steps;
    while ((*plan)->depth > 1 &&
           ((*plan)->depth > deepest || (*plan)->shared_bytes > context->device->shared_bytes))
        ++*plan;
    *launch = {dim3(0), dim3(1), (*plan)->shared_bytes};
    int64_t points = stream->extent[STN_PLANE] * stream->extent[STN_ROW] * stream->extent[STN_LANE];
    stn_count_pass(context, (double)points, (*plan)->bytes);
    context->counts.evaluations += points * ((*plan)->depth * stream->groups - 1);
    return points > 0 ? stn_choose_tiles(context, stream, *plan, launch) : STN_OK;
}
