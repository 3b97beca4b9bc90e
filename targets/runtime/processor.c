// Kernels that run on the host's own cores need no memory but the host's.
#include "targets/runtime/processor.h"

#include <stdlib.h>

static int stn_check_host_memory(stn_context *context, const stn_field *view, const char *name) {
    if (view->memory == STN_HOST)
        return STN_OK;
    return stn_fail(context, STN_ERROR_ARGUMENT,
                    "'%s' is not in host memory, but this library runs on the CPU", name);
}

static STN_COLD bool stn_allocate_host_block(stn_allocation *memory, int64_t capacity) {
    return stn_allocate(memory, capacity, false);
}

static STN_COLD void stn_free_host_block(stn_allocation *memory) {
    free(memory->base);
}

const stn_processor *stn_processor_of(const stn_context *context) {
    static const stn_processor host = {STN_HOST,
                                       stn_check_host_memory,
                                       stn_allocate_host_block,
                                       stn_free_host_block,
                                       stn_transfer_on_host,
                                       NULL,
                                       NULL,
                                       NULL,
                                       NULL};
    return context->module->processor ? context->module->processor : &host;
}
