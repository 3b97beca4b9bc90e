// As much of CUDA's runtime as generated code uses, on the CPU, for tests only.
//
// It is stricter than a GPU where that shows faults: a stream's work runs only when the host waits
// for that stream, the host cannot touch device memory, and the threads of a block run in an order
// that changes.
//
//     STN_EMULATION_ORDER        forward, backward or shuffled (the default)
//     STN_EMULATION_MEMORY       the bytes of all devices
//     STN_EMULATION_ALLOCATIONS  how many succeed in a row while it is set
//     STN_EMULATION_DEVICES      the number of GPUs
//     STN_EMULATION_LATENCY      the microseconds that each launch takes to start
//     STN_EMULATION_LOG          a file to which each wait and launch adds a line
#ifndef STN_EMULATION_CUDA_RUNTIME_H
#define STN_EMULATION_CUDA_RUNTIME_H

#include "blocks.h"
#include "device_memory.h"

#include <cstring>
#include <functional>
#include <mutex>
#include <string>
#include <unistd.h>

#define __host__
#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static
#define STN_SHARED_MEMORY(name) char *const name = emulation::block.shared

enum cudaError_t {
    cudaSuccess,
    cudaErrorInvalidValue,
    cudaErrorMemoryAllocation,
    cudaErrorInvalidConfiguration,
    cudaErrorNoDevice,
    cudaErrorInvalidDevice
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum { cudaStreamNonBlocking = 1 };
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeDevice };
enum cudaDeviceAttr { cudaDevAttrMultiProcessorCount, cudaDevAttrMaxSharedMemoryPerBlockOptin };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };

struct CUstream_st {};
typedef CUstream_st *cudaStream_t;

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

// All libraries of a process share these. One lock serves all host threads.
inline std::recursive_mutex lock;
inline std::map<cudaStream_t, std::vector<std::function<void()>>> queues;
inline thread_local int current_device;
inline std::map<const void *, size_t> shared_allowance;

inline int device_count() {
    return (int)setting("STN_EMULATION_DEVICES", 1);
}

inline cudaError_t find_device() {
    return device_count() > 0 ? cudaSuccess : cudaErrorNoDevice;
}

inline void log(const std::string &event) {
    const char *path = getenv("STN_EMULATION_LOG");
    if (FILE *file = path ? fopen(path, "a") : nullptr) {
        fprintf(file, "%s\n", event.c_str());
        fclose(file);
    }
}

inline void drain(cudaStream_t stream) {
    std::lock_guard guard(lock);
    memory.open(true);
    for (const auto &work : std::exchange(queues[stream], {}))
        work();
    memory.open(false);
}

inline cudaError_t enqueue(cudaStream_t stream, bool is_valid, std::function<void()> work) {
    std::lock_guard guard(lock);
    if (is_valid)
        queues[stream].push_back(std::move(work));
    return is_valid ? cudaSuccess : cudaErrorInvalidValue;
}

inline bool holds(const void *address, size_t bytes) {
    std::lock_guard guard(lock);
    return memory.device_of(address, bytes) == current_device;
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
    static const char *const texts[] = {"no error",
                                        "invalid argument",
                                        "out of memory",
                                        "invalid configuration argument",
                                        "no CUDA-capable device is detected",
                                        "invalid device ordinal"};
    return texts[error];
}

inline cudaError_t cudaGetLastError() {
    return cudaSuccess;
}

inline cudaError_t cudaGetDeviceCount(int *count) {
    *count = emulation::device_count();
    return emulation::find_device();
}

inline cudaError_t cudaGetDevice(int *device) {
    *device = emulation::current_device;
    return emulation::find_device();
}

inline cudaError_t cudaSetDevice(int device) {
    if (device < 0 || device >= emulation::device_count())
        return cudaErrorInvalidDevice;
    emulation::current_device = device;
    return cudaSuccess;
}

inline cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int) {
    *value = attribute == cudaDevAttrMultiProcessorCount ? emulation::PROCESSORS
                                                         : (int)emulation::MOST_SHARED_BYTES;
    return cudaSuccess;
}

inline cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes,
                                            const void *address) {
    std::lock_guard guard(emulation::lock);
    int device = emulation::memory.device_of(address, 1);
    *attributes = {device < 0 ? cudaMemoryTypeUnregistered : cudaMemoryTypeDevice, device,
                   emulation::holds(address, 1) ? const_cast<void *>(address) : nullptr};
    return emulation::find_device();
}

inline cudaError_t cudaMalloc(void **address, size_t bytes) {
    std::lock_guard guard(emulation::lock);
    *address = emulation::memory.allocate(bytes, emulation::current_device);
    return *address ? cudaSuccess : cudaErrorMemoryAllocation;
}

inline cudaError_t cudaFree(void *address) {
    std::lock_guard guard(emulation::lock);
    return emulation::memory.free(address) ? cudaSuccess : cudaErrorInvalidValue;
}

inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned) {
    *stream = new CUstream_st;
    return cudaSuccess;
}

inline cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    emulation::log("wait");
    emulation::drain(stream);
    return emulation::find_device();
}

inline cudaError_t cudaDeviceSynchronize() {
    std::lock_guard guard(emulation::lock);
    emulation::log("wait");
    for (const auto &[stream, queue] : emulation::queues)
        emulation::drain(stream);
    return cudaSuccess;
}

inline cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream) {
    return emulation::enqueue(stream, emulation::holds(to, bytes),
                              [=] { memset(to, value, bytes); });
}

inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t stream) {
    bool is_valid = (kind == cudaMemcpyDeviceToHost || emulation::holds(to, bytes)) &&
                    (kind == cudaMemcpyHostToDevice || emulation::holds(from, bytes));
    return emulation::enqueue(stream, is_valid, [=] { memcpy(to, from, bytes); });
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
    emulation::log("launch " + std::to_string(emulation::volume(configuration->blockDim)) +
                   " threads, " + std::to_string(configuration->dynamicSmemBytes) + " shared");
    if (long latency = emulation::setting("STN_EMULATION_LATENCY", 0))
        usleep(latency);
    return emulation::enqueue(configuration->stream, true, [=, launch = *configuration] {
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

#endif
