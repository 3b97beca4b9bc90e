// Kernels that run on the host's own cores need no memory but the host's.
#include "targets/runtime/processor.h"

#include <stdlib.h>

int stn_kernel_memory(void) {
    return STN_HOST;
}

int stn_check_memory(stn_context *context, const stn_field *view, const char *name) {
    if (view->memory == STN_HOST)
        return STN_OK;
    return stn_fail(context, STN_ERROR_ARGUMENT,
                    "'%s' is not in host memory, but this library runs on the CPU", name);
}

int stn_enter_processor(stn_context *context, const stn_kernel_info *kernel) {
    (void)context;
    (void)kernel;
    return STN_OK;
}

void stn_leave_processor(stn_context *context) {
    (void)context;
}

void stn_free_processor(stn_context *context) {
    (void)context;
}

bool stn_allocate_block(stn_allocation *memory, int64_t capacity) {
    return stn_allocate(memory, capacity, false);
}

void stn_free_block(stn_allocation *memory) {
    free(memory->base);
}

void stn_transfer(stn_context *context, stn_direction direction, const stn_field *inner,
                  const stn_field *outer, const int64_t *const *order) {
    stn_transfer_on_host(context, direction, inner, outer, order);
}
