// CUDA's runtime for device.py. Each function gives NULL, or why it failed.
#include <cuda_runtime.h>

static const char *failure(cudaError_t error) {
    return error ? cudaGetErrorString(error) : nullptr;
}

extern "C" {

const char *device_select(int device) {
    return failure(cudaSetDevice(device));
}

const char *device_allocate(void **address, size_t bytes) {
    return failure(cudaMalloc(address, bytes));
}

const char *device_free(void *address) {
    return failure(cudaFree(address));
}

const char *device_new_stream(cudaStream_t *stream) {
    return failure(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking));
}

const char *device_copy(void *to, const void *from, size_t bytes, cudaStream_t stream) {
    return failure(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream));
}

const char *device_wait(cudaStream_t stream) {
    return failure(cudaStreamSynchronize(stream));
}

const char *device_write(void *to, const void *from, size_t bytes) {
    cudaError_t error = cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, nullptr);
    return error ? failure(error) : device_wait(nullptr);
}

const char *device_read(void *to, const void *from, size_t bytes) {
    cudaError_t error = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, nullptr);
    return error ? failure(error) : device_wait(nullptr);
}
}
