// Opening the device, its memory, and waiting for it.
#include "targets/runtime/cuda/device.cuh"

#include <stdlib.h>

int stn_check_cuda(stn_context *context, cudaError_t error, const char *action) {
    if (error == cudaSuccess)
        return STN_OK;
    (void)cudaGetLastError(); // so that the caller's own next check does not meet it
    return stn_fail(context,
                    error == cudaErrorMemoryAllocation ? STN_ERROR_MEMORY : STN_ERROR_DEVICE,
                    "cannot %s: %s", action, cudaGetErrorString(error));
}

static stn_device *stn_device_of(stn_context *context) {
    if (!context->device && (context->device = STN_NEW_TABLE(context, 0, stn_device)))
        context->device->ordinal = -1;
    return context->device;
}

int stn_context_set_device(stn_context *context, int ordinal) {
    int count = 0;
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    if (!stn_device_of(context) ||
        stn_check_cuda(context, cudaGetDeviceCount(&count), "find a GPU"))
        return context->status;
    if (ordinal < 0 || ordinal >= count)
        return stn_fail(context, STN_ERROR_ARGUMENT, "expected a device from 0 to %d, but got %d",
                        count - 1, ordinal);
    if (context->device->failure && context->device->ordinal != ordinal)
        return stn_fail(context, STN_ERROR_ARGUMENT, "the context already runs on device %d",
                        context->device->ordinal);
    context->device->ordinal = ordinal;
    return STN_OK;
}

int stn_context_set_stream(stn_context *context, void *stream) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    if (!stn_device_of(context))
        return STN_ERROR_MEMORY;
    context->device->stream = (cudaStream_t)stream;
    return STN_OK;
}

int stn_context_await_stream(stn_context *context, void *stream) {
    return stn_begin(context) ? STN_ERROR_ARGUMENT
                              : stn_check_cuda(context, cudaStreamSynchronize((cudaStream_t)stream),
                                               "wait for an argument's stream on the GPU");
}

// A wrong pointer would otherwise end in a fault that spoils the process's whole CUDA context.
static int stn_check_device_memory(stn_context *context, const stn_field *view, const char *name) {
    cudaPointerAttributes attributes;
    if (view->memory == STN_HOST)
        return STN_OK;
    if (view->memory != STN_DEVICE)
        return stn_fail(context, STN_ERROR_ARGUMENT,
                        "expected STN_HOST or STN_DEVICE for the memory of '%s', but got %d", name,
                        view->memory);
    if (!stn_device_of(context) ||
        stn_check_cuda(context, cudaPointerGetAttributes(&attributes, view->data), "find a GPU"))
        return context->status;
    stn_device *device = context->device;
    bool is_own = attributes.type == cudaMemoryTypeDevice;
    // CUDA gives no device pointer for the memory of a GPU that is not the current one.
    if ((!is_own && attributes.devicePointer != view->data) ||
        (uintptr_t)view->data % stn_type_bytes(view->type) != 0)
        return stn_fail(context, STN_ERROR_ARGUMENT,
                        "'%s' is marked STN_DEVICE, but is not aligned memory of a GPU", name);
    device->ordinal = is_own && device->ordinal < 0 ? attributes.device : device->ordinal;
    if (is_own && attributes.device != device->ordinal)
        return stn_fail(context, STN_ERROR_ARGUMENT,
                        "'%s' is on device %d, but the context runs on device %d", name,
                        attributes.device, device->ordinal);
    return STN_OK;
}

bool stn_allocate_block(stn_allocation *memory, int64_t capacity) {
    void *data = NULL;
    if (cudaMalloc(&data, (size_t)capacity) != cudaSuccess) {
        (void)cudaGetLastError();
        return false;
    }
    *memory = (stn_allocation){data, data, 0, capacity};
    return true;
}

// cudaFree need not wait for work that still uses the memory. A failure here would be one of that
// work's, which the next wait reports.
void stn_free_block(stn_allocation *memory) {
    if (memory->base) {
        (void)cudaDeviceSynchronize();
        (void)cudaFree(memory->base);
    }
    *memory = (stn_allocation){NULL, NULL, 0, 0};
}

static size_t stn_board_bytes(const stn_context *context, int depth) {
    return sizeof(stn_failure) +
           (size_t)(depth + 1) * (size_t)context->module->private_slots * sizeof(stn_scalar);
}

// What an earlier, failed attempt has made is kept.
static STN_COLD int stn_open_device(stn_context *context) {
    stn_device *device = context->device;
    const stn_module *module = context->module;
    size_t board = stn_board_bytes(context, STN_MAX_CALL_DEPTH);
    device->mirror =
        device->mirror ? device->mirror : (stn_failure *)stn_new_table(context, (int64_t)board, 1);
    device->scratch = device->scratch
                          ? device->scratch
                          : STN_NEW_TABLE(context, module->private_slots, stn_allocation);
    device->space_copies = device->space_copies
                               ? device->space_copies
                               : STN_NEW_TABLE(context, module->space_count, stn_device_space);
    void *memory = NULL;
    if (context->status ||
        stn_check_cuda(context,
                       cudaDeviceGetAttribute(&device->processors, cudaDevAttrMultiProcessorCount,
                                              device->ordinal),
                       "query the GPU") ||
        stn_check_cuda(context,
                       cudaDeviceGetAttribute(&device->shared_bytes,
                                              cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                              device->ordinal),
                       "query the GPU") ||
        stn_check_cuda(context,
                       cudaMalloc(&memory, board + (size_t)module->space_count * sizeof(stn_space)),
                       "allocate memory on the GPU"))
        return context->status;
    device->failure = (stn_failure *)memory;
    device->spaces = (stn_space *)((char *)memory + board);
    return stn_check_cuda(context, cudaMemsetAsync(memory, 0, board, device->stream),
                          "write to the GPU");
}

static void stn_restore_device(stn_context *context) {
    if (context->device->callers_ordinal != context->device->ordinal)
        stn_check_cuda(context, cudaSetDevice(context->device->callers_ordinal), "select a GPU");
}

static int stn_enter_device(stn_context *context, const stn_kernel_info *kernel) {
    stn_device *device = stn_device_of(context);
    if (!device || stn_check_cuda(context, cudaGetDevice(&device->callers_ordinal), "find a GPU"))
        return context->status;
    device->ordinal = device->ordinal < 0 ? device->callers_ordinal : device->ordinal;
    if (stn_check_cuda(context, cudaSetDevice(device->ordinal), "select a GPU"))
        return context->status;
    if ((!device->failure && stn_open_device(context)) || stn_send_spaces(context, kernel))
        stn_restore_device(context);
    return context->status;
}

static void stn_leave_device(stn_context *context) {
    stn_device *device = context->device;
    context->depth = 0;
    stn_wait(context);
    if (device->mirror->site != STN_NO_FAILURE)
        stn_check_cuda(context,
                       cudaMemsetAsync(device->failure, 0, sizeof(stn_failure), device->stream),
                       "write to the GPU");
    if (context->status != STN_OK) // the next call may be on another stream
        stn_check_cuda(context, cudaStreamSynchronize(device->stream), "run on the GPU");
    device->mirror->site = STN_NO_FAILURE;
    stn_restore_device(context);
}

static void stn_close_device(stn_context *context) {
    stn_device *device = context->device;
    if (!device)
        return;
    for (int slot = 0; device->scratch && slot < context->module->private_slots; slot++)
        stn_free_block(&device->scratch[slot]);
    for (int space = 0; device->space_copies && space < context->module->space_count; space++)
        stn_free_block(&device->space_copies[space].memory);
    stn_free_block(&device->threads_scratch);
    stn_allocation board = {device->failure, NULL, 0, 0};
    stn_free_block(&board);
    free(device->scratch);
    free(device->space_copies);
    free(device->mirror);
    free(device);
}

static int stn_copy_back(stn_context *context, void *to, const void *from, size_t bytes) {
    return stn_check_cuda(
        context, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, context->device->stream),
        "run on the GPU");
}

int stn_wait(stn_context *context) {
    stn_device *device = context->device;
    if (stn_copy_back(context, device->mirror, device->failure,
                      stn_board_bytes(context, context->depth)) ||
        stn_check_cuda(context, cudaStreamSynchronize(device->stream), "run on the GPU"))
        return context->status;
    device->has_news = false;
    if (device->mirror->site == STN_SCRATCH_FAILURE)
        return stn_fail(context, STN_ERROR_MEMORY,
                        "a thread of the GPU needs %lld bytes of scratch, but has %lld",
                        (long long)device->mirror->values[0].i,
                        (long long)device->mirror->values[1].i);
    return device->mirror->site == STN_NO_FAILURE
               ? STN_OK
               : stn_report_failure(context, device->mirror->site, device->mirror->values);
}

int stn_fetch(stn_context *context, void *to, const void *from, size_t bytes) {
    return stn_copy_back(context, to, from, bytes) ? context->status : stn_wait(context);
}

// CUDA may read the host's bytes at any time until the stream is done.
int stn_send(stn_context *context, void *to, const void *from, size_t bytes) {
    cudaStream_t stream = context->device->stream;
    cudaError_t error = cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream);
    return stn_check_cuda(context, error ? error : cudaStreamSynchronize(stream),
                          "write to the GPU");
}

static stn_scalar *stn_result_in(const stn_context *context, stn_failure *board, int slot) {
    return (stn_scalar *)(board + 1) + context->depth * context->module->private_slots + slot;
}

stn_scalar *stn_result_place(const stn_context *context, int slot) {
    return stn_result_in(context, context->device->failure, slot);
}

int stn_fetch_result(stn_context *context, int slot, stn_scalar *value) {
    int status = context->device->has_news ? stn_wait(context) : STN_OK;
    *value = *stn_result_in(context, context->device->mirror, slot);
    return status;
}

static void *stn_reserve_on_device(stn_context *context, stn_allocation *memory, int64_t bytes) {
    if (memory->data && bytes <= memory->capacity)
        return memory->data;
    stn_free_block(memory);
    if (bytes > STN_MAX_BYTES || !stn_allocate_block(memory, bytes + 1))
        stn_fail(context, STN_ERROR_MEMORY,
                 "there is not enough memory on the GPU for %lld bytes of scratch",
                 (long long)bytes);
    return memory->data;
}

void *stn_device_scratch(stn_context *context, int slot, int64_t bytes) {
    stn_allocation *memory = &context->device->scratch[slot];
    int64_t before = memory->capacity;
    if (!stn_reserve_on_device(context, memory, bytes) || memory->capacity == before)
        return memory->data;
    cudaError_t error =
        cudaMemsetAsync(memory->data, 0, (size_t)memory->capacity, context->device->stream);
    return stn_check_cuda(context, error, "write to the GPU") ? NULL : memory->data;
}

void *stn_threads_scratch(stn_context *context, int64_t bytes) {
    return stn_reserve_on_device(context, &context->device->threads_scratch, bytes);
}

static const stn_processor stn_gpu = {
    STN_DEVICE,       stn_check_device_memory,  stn_allocate_block,
    stn_free_block,   stn_transfer_with_device, stn_enter_device,
    stn_leave_device, stn_close_device, stn_wait};
