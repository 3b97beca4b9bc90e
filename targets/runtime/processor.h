// All that the host runtime asks of the processor on which kernels run. A library holds cpu.c or
// the files in cuda/.
#ifndef STN_PROCESSOR_H
#define STN_PROCESSOR_H

#include "targets/runtime/context.h"

// STN_HOST or STN_DEVICE: where the fields that kernels work on must lie.
STN_INTERNAL int stn_kernel_memory(void);
// Fails unless a view's memory is of a kind that this library can reach.
STN_INTERNAL int stn_check_memory(stn_context *context, const stn_field *view, const char *name);

// These two bracket a call's transfers and its kernels. All work is done when the second returns.
STN_INTERNAL int stn_enter_processor(stn_context *context, const stn_kernel_info *kernel);
STN_INTERNAL void stn_leave_processor(stn_context *context);
STN_INTERNAL STN_COLD void stn_free_processor(stn_context *context);

// The memory of the pool's blocks.
STN_INTERNAL STN_COLD bool stn_allocate_block(stn_allocation *memory, int64_t capacity);
STN_INTERNAL STN_COLD void stn_free_block(stn_allocation *memory);

// As stn_transfer_on_host, for an `inner` in the kernels' memory and an `outer` anywhere.
STN_INTERNAL void stn_transfer(stn_context *context, stn_direction direction,
                               const stn_field *inner, const stn_field *outer,
                               const int64_t *const *order);

#endif
