// Reductions: each thread, then each warp and block, then one block for all, always in one order.
#ifndef STN_TOTALS_CUH
#define STN_TOTALS_CUH

#include "targets/runtime/cuda/launch.cuh"
#include "targets/runtime/nest.h"

enum { STN_MAX_TOTAL_BLOCKS = 1024 };

// All threads of a full block call it, and thread 0 gets the result.
static __device__ inline stn_scalar stn_block_total(stn_combiner combiner, bool is_float,
                                                    stn_scalar value) {
    __shared__ stn_scalar of_warp[STN_BLOCK_THREADS / STN_WARP];
    int thread = stn_thread_in_block();
    for (int distance = STN_WARP / 2; distance > 0; distance /= 2) {
        const stn_scalar other = {__shfl_down_sync(~0U, (long long)value.i, distance)};
        value = stn_combine(combiner, is_float, value, other);
    }
    __syncthreads(); // thread 0 may still be reading an earlier total
    if (thread % STN_WARP == 0)
        of_warp[thread / STN_WARP] = value;
    __syncthreads();
    for (int warp = 1; thread == 0 && warp < STN_BLOCK_THREADS / STN_WARP; warp++)
        value = stn_combine(combiner, is_float, value, of_warp[warp]);
    return value;
}

static __device__ inline void stn_keep_total(stn_scalar *partials, stn_combiner combiner,
                                             bool is_float, stn_scalar value) {
    value = stn_block_total(combiner, is_float, value);
    if (stn_thread_in_block() == 0)
        partials[stn_block_in_grid()] = value;
}

static __global__ __attribute__((unused)) void stn_add_partials(stn_total total, stn_scalar first,
                                                                const stn_scalar *partials,
                                                                int count, stn_scalar *result) {
    stn_scalar value = total.identity;
    for (int block = stn_thread_in_block(); block < count; block += STN_BLOCK_THREADS)
        value = stn_combine(total.combiner, total.is_float, value, partials[block]);
    value = stn_block_total(total.combiner, total.is_float, value);
    if (stn_thread_in_block() == 0)
        *result = stn_combine(total.combiner, total.is_float, first, value);
}

// Where the blocks of a nest leave their parts of the total in this slot.
static inline int stn_reserve_partials(stn_context *context, int slot, stn_scalar **partials) {
    *partials =
        (stn_scalar *)stn_device_scratch(context, slot, STN_MAX_TOTAL_BLOCKS * sizeof(stn_scalar));
    return context->status;
}

static inline int stn_finish_total(stn_context *context, const stn_launch &launch, int slot,
                                   stn_total total, stn_scalar first) {
    return stn_start(context, {dim3(1), dim3(STN_BLOCK_THREADS), 0}, stn_add_partials, total, first,
                     (const stn_scalar *)context->device->scratch[slot].data,
                     (int)stn_block_count(launch), stn_result_place(context, slot));
}

#endif
