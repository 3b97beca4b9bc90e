// As much of CUDA's runtime as generated code uses, on the CPU, for tests only.
//
// It is stricter than a GPU where that shows faults: work runs only when the host waits for it, the
// host cannot touch device memory, and the threads of a block run in an order that changes.
//
//     STN_EMULATION_ORDER    forward, backward or shuffled (the default)
//     STN_EMULATION_MEMORY   the device's bytes
//     STN_EMULATION_DEVICES  0 for no GPU
//     STN_EMULATION_LOG      a file to which each wait and launch adds a line
#ifndef STN_EMULATION_CUDA_RUNTIME_H
#define STN_EMULATION_CUDA_RUNTIME_H

#include "blocks.h"
#include "device_memory.h"

#include <cstring>
#include <functional>
#include <mutex>

#define __host__
#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static
#define STN_SHARED_MEMORY(name) char *const name = emulation::block.shared.data()

enum cudaError_t {
    cudaSuccess,
    cudaErrorInvalidValue,
    cudaErrorMemoryAllocation,
    cudaErrorInvalidConfiguration,
    cudaErrorNoDevice
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeDevice };
enum cudaDeviceAttr { cudaDevAttrMultiProcessorCount, cudaDevAttrMaxSharedMemoryPerBlockOptin };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };

typedef struct CUstream_st *cudaStream_t;

struct cudaPointerAttributes {
    cudaMemoryType type;
    int device;
    void *devicePointer;
};

struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
};

namespace emulation {

constexpr int PROCESSORS = 3;
constexpr size_t USUAL_SHARED_BYTES = 48 << 10, MOST_SHARED_BYTES = 163 << 10;

// One lock serves all host threads, and one queue all streams.
inline std::recursive_mutex lock;
inline std::vector<std::function<void()>> queue;
inline std::map<const void *, size_t> shared_allowance;

inline cudaError_t find_device() {
    return setting("STN_EMULATION_DEVICES", 1) > 0 ? cudaSuccess : cudaErrorNoDevice;
}

inline void log(const char *event) {
    const char *path = getenv("STN_EMULATION_LOG");
    if (FILE *file = path ? fopen(path, "a") : nullptr) {
        fprintf(file, "%s\n", event);
        fclose(file);
    }
}

inline void drain() {
    std::lock_guard guard(lock);
    memory.open(true);
    for (const auto &work : queue)
        work();
    queue.clear();
    memory.open(false);
}

inline cudaError_t enqueue(bool is_valid, std::function<void()> work) {
    std::lock_guard guard(lock);
    if (is_valid)
        queue.push_back(std::move(work));
    return is_valid ? cudaSuccess : cudaErrorInvalidValue;
}

inline bool holds(const void *address, size_t bytes) {
    std::lock_guard guard(lock);
    return memory.holds(address, bytes);
}

inline bool is_valid(const cudaLaunchConfig_t &launch, const void *kernel) {
    std::lock_guard guard(lock);
    size_t threads = volume(launch.blockDim);
    return volume(launch.gridDim) > 0 && launch.gridDim.x <= INT32_MAX &&
           launch.gridDim.y <= 65535 && launch.gridDim.z <= 65535 && threads > 0 &&
           threads <= 1024 &&
           launch.dynamicSmemBytes <= std::max(USUAL_SHARED_BYTES, shared_allowance[kernel]);
}

} // namespace emulation

inline const char *cudaGetErrorString(cudaError_t error) {
    static const char *const texts[] = {"no error", "invalid argument", "out of memory",
                                        "invalid configuration argument",
                                        "no CUDA-capable device is detected"};
    return texts[error];
}

inline cudaError_t cudaGetLastError() {
    return cudaSuccess;
}

inline cudaError_t cudaGetDeviceCount(int *count) {
    *count = 1;
    return emulation::find_device();
}

inline cudaError_t cudaGetDevice(int *device) {
    *device = 0;
    return emulation::find_device();
}

inline cudaError_t cudaSetDevice(int device) {
    return device == 0 ? emulation::find_device() : cudaErrorInvalidValue;
}

inline cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int) {
    *value = attribute == cudaDevAttrMultiProcessorCount ? emulation::PROCESSORS
                                                         : (int)emulation::MOST_SHARED_BYTES;
    return cudaSuccess;
}

inline cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes,
                                            const void *address) {
    *attributes = {};
    if (emulation::holds(address, 1))
        *attributes = {cudaMemoryTypeDevice, 0, const_cast<void *>(address)};
    return emulation::find_device();
}

inline cudaError_t cudaMalloc(void **address, size_t bytes) {
    std::lock_guard guard(emulation::lock);
    *address = emulation::memory.allocate(bytes);
    return *address ? cudaSuccess : cudaErrorMemoryAllocation;
}

inline cudaError_t cudaFree(void *address) {
    std::lock_guard guard(emulation::lock);
    emulation::drain();
    return emulation::memory.free(address) ? cudaSuccess : cudaErrorInvalidValue;
}

inline cudaError_t cudaStreamSynchronize(cudaStream_t) {
    emulation::log("wait");
    emulation::drain();
    return cudaSuccess;
}

inline cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t) {
    return emulation::enqueue(emulation::holds(to, bytes), [=] { memset(to, value, bytes); });
}

// As from pageable memory, the host's bytes are taken at once.
inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t) {
    if (kind == cudaMemcpyDeviceToHost)
        return emulation::enqueue(emulation::holds(from, bytes), [=] { memcpy(to, from, bytes); });
    std::vector<char> staged((const char *)from, (const char *)from + bytes);
    return emulation::enqueue(emulation::holds(to, bytes),
                              [=] { std::copy(staged.begin(), staged.end(), (char *)to); });
}

inline cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute, int bytes) {
    std::lock_guard guard(emulation::lock);
    emulation::shared_allowance[kernel] = (size_t)bytes;
    return (size_t)bytes <= emulation::MOST_SHARED_BYTES ? cudaSuccess : cudaErrorInvalidValue;
}

inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *, int,
                                                                 size_t) {
    *blocks = 1;
    return cudaSuccess;
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *configuration,
                               void (*kernel)(Parameters...), Arguments &&...arguments) {
    if (!emulation::is_valid(*configuration, (const void *)kernel))
        return cudaErrorInvalidConfiguration;
    emulation::log("launch");
    return emulation::enqueue(true, [=, launch = *configuration] {
        emulation::run_grid(launch.gridDim, launch.blockDim, launch.dynamicSmemBytes,
                            [&] { kernel(arguments...); });
    });
}

// Only one thread runs at a time, and none is stopped between two barriers.

template <class Word> Word atomicExch(Word *address, Word value) {
    return std::exchange(*address, value);
}

template <class Word> Word atomicAdd(Word *address, Word value) {
    return atomicExch(address, *address + value);
}

template <class Word> Word atomicCAS(Word *address, Word expected, Word value) {
    return atomicExch(address, *address == expected ? value : *address);
}

inline float __fmul_rn(float a, float b) {
    return a * b;
}

inline double __dmul_rn(double a, double b) {
    return a * b;
}

// For the tests' own hosts, which must use the memory of the library that they call.
extern "C" __attribute__((weak)) void *emulation_allocate(size_t bytes) {
    void *address = nullptr;
    cudaMalloc(&address, bytes);
    return address;
}

extern "C" __attribute__((weak)) void emulation_copy(void *to, const void *from, size_t bytes) {
    emulation::enqueue(true, [=] { memcpy(to, from, bytes); });
    emulation::drain();
}

#endif
