// All that the host runtime asks of the processor on which a module's kernels run.
#ifndef STN_PROCESSOR_H
#define STN_PROCESSOR_H

#include "targets/runtime/context.h"

struct stn_processor {
    int memory; // STN_HOST or STN_DEVICE: where the fields that kernels work on must lie
    // Fails unless a view's memory is of a kind that the library can reach.
    int (*check_memory)(stn_context *context, const stn_field *view, const char *name);
    // The memory of the pool's blocks.
    bool (*allocate_block)(stn_allocation *memory, int64_t capacity);
    void (*free_block)(stn_allocation *memory);
    // As stn_transfer_on_host, for an `inner` in the kernels' memory and an `outer` anywhere.
    void (*transfer)(stn_context *context, stn_direction direction, const stn_field *inner,
                     const stn_field *outer, const int64_t *const *order);
    // The rest are optional. The first two bracket a call's transfers and its kernels, and all work
    // is done when the second returns.
    int (*enter)(stn_context *context, const stn_kernel_info *kernel);
    void (*leave)(stn_context *context);
    void (*close)(stn_context *context);
    int (*wait)(stn_context *context); // for all work so far
};

// The module's own, or else the host's cores.
STN_INTERNAL const stn_processor *stn_processor_of(const stn_context *context);

static inline void stn_transfer(stn_context *context, stn_direction direction,
                                const stn_field *inner, const stn_field *outer,
                                const int64_t *const *order) {
    stn_processor_of(context)->transfer(context, direction, inner, outer, order);
}

#endif
