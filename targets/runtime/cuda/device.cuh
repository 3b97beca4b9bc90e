// The GPU's side of a context. Work goes to one stream, and the host waits for it only where it
// needs a value. Functions that return int give a status.
#ifndef STN_DEVICE_CUH
#define STN_DEVICE_CUH

#include "targets/runtime/execute.h"
#include "targets/runtime/processor.h"

#include <cuda_runtime.h>

enum { STN_FAILURE_VALUES = 32, STN_NO_FAILURE = 0, STN_SCRATCH_FAILURE = -1 };

// The first failure of any thread: the number of its place in the program, and what its message
// shows.
struct stn_failure {
    int site;
    stn_scalar values[STN_FAILURE_VALUES];
};

// A map or sparse space with pointers into one allocation of the device.
struct stn_device_space {
    stn_space space;
    stn_allocation memory;
};

struct stn_device {
    int ordinal, callers_ordinal; // -1 until they are known
    cudaStream_t stream;
    int processors, shared_bytes; // the second for one block
    // In device memory, and followed by the scalar results of nests, [call depth][private slot].
    stn_failure *failure;
    stn_failure *mirror; // the host's copy of both
    bool has_news;       // work has been started since that copy
    stn_space *spaces;   // in device memory
    stn_device_space *space_copies;
    stn_allocation *scratch; // by private slot
    stn_allocation threads_scratch;
};

// Generated code defines it. It turns a thread's failure into the context's message.
static int stn_report_failure(stn_context *context, int site, const stn_scalar *values);

STN_INTERNAL int stn_context_set_device(stn_context *context, int ordinal);
STN_INTERNAL int stn_context_set_stream(stn_context *context, void *stream);
STN_INTERNAL int stn_context_await_stream(stn_context *context, void *stream);

// Records a failed call of CUDA. `action` continues "cannot ...".
STN_INTERNAL int stn_check_cuda(stn_context *context, cudaError_t error, const char *action);
// Waits for the stream, and fails if any thread has.
STN_INTERNAL int stn_wait(stn_context *context);
// Copies from the device, and waits.
STN_INTERNAL int stn_fetch(stn_context *context, void *to, const void *from, size_t bytes);
// Copies to the device, and waits.
STN_INTERNAL int stn_send(stn_context *context, void *to, const void *from, size_t bytes);

// Where on the device a nest leaves a scalar, and that scalar's value on the host.
STN_INTERNAL stn_scalar *stn_result_place(const stn_context *context, int slot);
STN_INTERNAL int stn_fetch_result(stn_context *context, int slot, stn_scalar *value);
// Device memory for one private slot. It is all zeros when it is new, and does not keep its content
// as it grows. Returns NULL, with the failure recorded, if there is none.
STN_INTERNAL void *stn_device_scratch(stn_context *context, int slot, int64_t bytes);
// Likewise, but with no known content. Nests run one after another, so all share it.
STN_INTERNAL void *stn_threads_scratch(stn_context *context, int64_t bytes);

STN_INTERNAL bool stn_allocate_block(stn_allocation *memory, int64_t capacity);
STN_INTERNAL void stn_free_block(stn_allocation *memory);

// copy.cu; see stn_processor.
STN_INTERNAL void stn_transfer_with_device(stn_context *context, stn_direction direction,
                                           const stn_field *inner, const stn_field *outer,
                                           const int64_t *const *order);

// spaces.cu. Copies those of the kernel's spaces that have changed.
STN_INTERNAL int stn_send_spaces(stn_context *context, const stn_kernel_info *kernel);

#endif
