// What one thread of a nest may ask for. Its `context` has the functions that the host's has.
#ifndef STN_THREAD_CUH
#define STN_THREAD_CUH

#include "targets/runtime/cuda/launch.cuh"

// The scratch of all threads of a nest, unless one block needs more.
#define STN_NEST_SCRATCH_BYTES (INT64_C(256) << 20)

struct stn_threads_context {
    stn_failure *failure;
    const stn_space *spaces;
    char *scratch; // [thread][slot][slot_bytes]
    int64_t slot_bytes;
    int first_slot, slots;
};

// `slot_bytes` is -1 where the host cannot know it; the one thread then gets all there is.
static inline int stn_prepare_threads(stn_context *context, stn_launch *launch,
                                      stn_threads_context *threads, int first_slot, int slots,
                                      int64_t slot_bytes) {
    *threads = {context->device->failure, context->device->spaces, NULL, 0, first_slot, slots};
    if (slots == 0 || stn_block_count(*launch) == 0)
        return STN_OK;
    slot_bytes =
        slot_bytes < 0 ? STN_NEST_SCRATCH_BYTES / slots : stn_min(slot_bytes, STN_MAX_BYTES);
    threads->slot_bytes = (slot_bytes + 15) & -16;
    int64_t block_bytes =
        stn_times_extent(threads->slot_bytes, slots * (int64_t)launch->block.x * launch->block.y);
    while (stn_block_count(*launch) > 1 &&
           stn_times_extent(block_bytes, stn_block_count(*launch)) > STN_NEST_SCRATCH_BYTES) {
        unsigned *longer = launch->grid.y > 1 ? &launch->grid.y : &launch->grid.x;
        *longer = (*longer + 1) / 2;
    }
    threads->scratch = (char *)stn_threads_scratch(
        context, stn_times_extent(block_bytes, stn_block_count(*launch)));
    return context->status;
}

// Later nests rely on the checks of earlier ones, and must not run after a failure.
static __device__ __forceinline__ bool stn_has_failed(const stn_failure *failure) {
    return *(const volatile int *)&failure->site != STN_NO_FAILURE;
}

// Returns a status that ends the thread's work; the host finds the true one from the site.
static __device__ inline int stn_raise(stn_failure *failure, int site, const stn_scalar *values,
                                       int count) {
    if (atomicCAS(&failure->site, (int)STN_NO_FAILURE, site) == STN_NO_FAILURE)
        for (int i = 0; i < count; i++)
            failure->values[i] = values[i];
    return STN_ERROR_DEVICE;
}

static __device__ inline void *stn_private(const stn_threads_context &context, int thread, int slot,
                                           int64_t bytes) {
    if (bytes <= context.slot_bytes)
        return context.scratch +
               ((int64_t)thread * context.slots + slot - context.first_slot) * context.slot_bytes;
    const stn_scalar shown[] = {{bytes}, {context.slot_bytes}};
    stn_raise(context.failure, STN_SCRATCH_FAILURE, shown, 2);
    return NULL;
}

static __device__ __forceinline__ int stn_thread_in_grid(void) {
    return stn_block_in_grid() * (int)(blockDim.x * blockDim.y) + stn_thread_in_block();
}

// For a `forall` that one thread runs alone.
static __device__ inline int stn_journal_add(const stn_threads_context &context,
                                             stn_journal *journal, void *element,
                                             stn_combiner combiner, stn_scalar value) {
    journal->writes = (stn_write *)stn_private(context, journal->thread, journal->slot,
                                               (journal->count + 1) * (int64_t)sizeof(stn_write));
    if (!journal->writes)
        return STN_ERROR_MEMORY;
    journal->writes[journal->count++] = {element, value, combiner, journal->iteration};
    return STN_OK;
}

// Shell's sort, with Knuth's gaps, needs neither memory nor recursion.
static __device__ inline void stn_journal_sort(const stn_threads_context &, stn_journal *journal) {
    int64_t gap = 1;
    while (gap < journal->count / 3)
        gap = 3 * gap + 1;
    for (stn_write *writes = journal->writes; gap > 0; gap /= 3) {
        for (int64_t next = gap; next < journal->count; next++) {
            const stn_write held = writes[next];
            int64_t at = next;
            for (; at >= gap && writes[at - gap].element > held.element; at -= gap)
                writes[at] = writes[at - gap];
            writes[at] = held;
        }
    }
}

#endif
