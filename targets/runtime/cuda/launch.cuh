// Starting kernels, and the loop by which a grid of threads covers any number of points.
#ifndef STN_LAUNCH_CUH
#define STN_LAUNCH_CUH

#include "targets/runtime/cuda/device.cuh"

enum {
    STN_WARP = 32,
    STN_BLOCK_THREADS = 256,
    STN_MAX_BLOCKS = 8192, // fill any GPU, and are few enough for any axis of a grid
    STN_LAUNCHED_FRONT = 4, // one thread gets through fewer rows in the time that a launch takes
};

struct stn_launch {
    dim3 grid, block; // a grid of no blocks is not started
    int shared_bytes;
};

// The points of a kernel. Neighbouring threads take neighbouring columns.
struct stn_span {
    int64_t rows, columns;
};

static inline int64_t stn_divide_up(int64_t count, int64_t size) {
    return (count + size - 1) / size;
}

// It depends on the span alone, and so does the order of a reduction.
static inline stn_launch stn_cover(stn_span span, int64_t most_blocks) {
    int64_t width = STN_BLOCK_THREADS;
    while (width >= 2 * span.columns && width > 1)
        width /= 2;
    int64_t height = STN_BLOCK_THREADS / width;
    int64_t across = stn_min(stn_divide_up(span.columns, width), most_blocks);
    int64_t down = stn_min(stn_divide_up(span.rows, height), most_blocks / stn_max(across, 1));
    return {dim3((unsigned)across, (unsigned)down), dim3((unsigned)width, (unsigned)height), 0};
}

static inline stn_launch stn_one_thread(void) {
    return {dim3(1), dim3(1), 0};
}

static inline int64_t stn_block_count(const stn_launch &launch) {
    return (int64_t)launch.grid.x * launch.grid.y;
}

template <class... Parameters, class... Arguments>
static int stn_start(stn_context *context, const stn_launch &launch, void (*kernel)(Parameters...),
                     Arguments... arguments) {
    if (stn_block_count(launch) == 0)
        return STN_OK;
    cudaLaunchConfig_t configuration = {};
    configuration.gridDim = launch.grid;
    configuration.blockDim = launch.block;
    configuration.dynamicSmemBytes = (size_t)launch.shared_bytes;
    configuration.stream = context->device->stream;
    context->device->has_news = true;
    return stn_check_cuda(context, cudaLaunchKernelEx(&configuration, kernel, arguments...),
                          "start a kernel on the GPU");
}

// Calls `point` with each row and column that falls to this thread, until it returns a failure.
template <class Point>
static __device__ __forceinline__ void stn_for_each_point(stn_span span, Point point) {
    for (int64_t row = (int64_t)blockIdx.y * blockDim.y + threadIdx.y; row < span.rows;
         row += (int64_t)gridDim.y * blockDim.y)
        for (int64_t column = (int64_t)blockIdx.x * blockDim.x + threadIdx.x; column < span.columns;
             column += (int64_t)gridDim.x * blockDim.x)
            if (point(row, column) != STN_OK)
                return;
}

static __device__ __forceinline__ int stn_thread_in_block(void) {
    return (int)(threadIdx.y * blockDim.x + threadIdx.x);
}

static __device__ __forceinline__ int stn_block_in_grid(void) {
    return (int)(blockIdx.y * gridDim.x + blockIdx.x);
}

// nvcc fuses no product that is written this way, so stnc's own choice of multiply-adds holds under
// any options.
static __device__ __forceinline__ __attribute__((unused)) float stn_times(float a, float b) {
    return __fmul_rn(a, b);
}

static __device__ __forceinline__ __attribute__((unused)) double stn_times(double a, double b) {
    return __dmul_rn(a, b);
}

#endif
