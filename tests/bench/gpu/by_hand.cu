// The cases as one would write them in CUDA: a thread for each point, and a launch for each step.
// Each function gives NULL, or why it failed; on_device.py has the order of the arguments.
#include <cuda_runtime.h>

#include <cstdint>
#include <utility>

struct Grid {
    int nz, ny, nx;

    __device__ int64_t place(int k, int j, int i) const {
        return ((int64_t)k * ny + j) * nx + i;
    }

    template <class Real> __device__ Real or_zero(const Real *u, int k, int j, int i) const {
        return k >= 0 && k < nz && j >= 0 && j < ny && i >= 0 && i < nx ? u[place(k, j, i)] : 0;
    }
};

template <class Point> static __global__ void at_each_point(Grid grid, Point point) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
    if (j < grid.ny && i < grid.nx)
        point(blockIdx.z, j, i);
}

template <class Point> static cudaError_t launch(Grid grid, Point point) {
    cudaLaunchConfig_t shape = {};
    shape.blockDim = dim3(64, 4);
    shape.gridDim = dim3((grid.nx + 63) / 64, (grid.ny + 3) / 4, grid.nz);
    return cudaLaunchKernelEx(&shape, at_each_point<Point>, grid, point);
}

static const char *finish(cudaError_t error) {
    error = error ? error : cudaStreamSynchronize(nullptr);
    return error ? cudaGetErrorString(error) : nullptr;
}

template <class Real> static cudaError_t copy(Real *to, const Real *from, int64_t count) {
    return cudaMemcpyAsync(to, from, count * sizeof(Real), cudaMemcpyDeviceToDevice, nullptr);
}

// For a step that reads `u` and writes `next`.
template <class Step> static const char *take_turns(Step step, int components, int64_t steps) {
    cudaError_t error = cudaSuccess;
    for (int64_t done = 0; done < steps && !error; done++) {
        error = launch(step.grid, step);
        std::swap(step.u, step.next);
    }
    int64_t count = (int64_t)components * step.grid.nz * step.grid.ny * step.grid.nx;
    return finish(error || steps % 2 == 0 ? error : copy(step.next, step.u, count));
}

template <class Real> struct Heat2d {
    Grid grid;
    Real *u, *next, alpha;

    __device__ void operator()(int, int j, int i) const {
        Real here = u[grid.place(0, j, i)];
        Real around = grid.or_zero(u, 0, j - 1, i) + grid.or_zero(u, 0, j + 1, i) +
                      grid.or_zero(u, 0, j, i - 1) + grid.or_zero(u, 0, j, i + 1);
        next[grid.place(0, j, i)] = here + alpha * (around - 4 * here);
    }
};

static __device__ float shell(Grid grid, const float *u, int k, int j, int i, int d) {
    return grid.or_zero(u, k - d, j, i) + grid.or_zero(u, k + d, j, i) +
           grid.or_zero(u, k, j - d, i) + grid.or_zero(u, k, j + d, i) +
           grid.or_zero(u, k, j, i - d) + grid.or_zero(u, k, j, i + d);
}

struct Heat3d {
    Grid grid;
    float *u, *next;

    __device__ void operator()(int k, int j, int i) const {
        int64_t at = grid.place(k, j, i);
        next[at] = 0.4f * u[at] + 0.1f * shell(grid, u, k, j, i, 1);
    }
};

struct Wave3d {
    Grid grid;
    float *u, *previous;
    const float *c;

    __device__ void operator()(int k, int j, int i) const {
        const float w[] = {-205.f / 72, 8.f / 5, -1.f / 5, 8.f / 315, -1.f / 560};
        int64_t at = grid.place(k, j, i);
        float laplace = 3 * w[0] * u[at];
#pragma unroll
        for (int d = 1; d <= 4; d++)
            laplace += w[d] * shell(grid, u, k, j, i, d);
        previous[at] = 2 * u[at] - previous[at] + c[at] * laplace;
    }
};

struct Hdiff {
    Grid grid;
    const double *padded, *coefficient;
    double *result;

    __device__ double laplace(const double *u) const {
        return 4 * u[0] - (u[1] + u[grid.nx + 4] + u[-1] + u[-grid.nx - 4]);
    }

    __device__ double flux(const double *u, int step) const {
        double rise = laplace(u + step) - laplace(u);
        return rise * (u[step] - u[0]) > 0 ? 0 : rise;
    }

    __device__ void operator()(int k, int j, int i) const {
        int row = grid.nx + 4;
        const double *u = padded + Grid{grid.nz, grid.ny + 4, row}.place(k, j + 2, i + 2);
        int64_t at = grid.place(k, j, i);
        result[at] = *u - coefficient[at] *
                              (flux(u, 1) - flux(u - 1, 1) + flux(u, row) - flux(u - row, row));
    }
};

// A thread for each column. On the way down, `tendency` holds the unknowns.
struct Vadv {
    Grid grid;
    double *upper, *tendency;
    const double *stage, *u, *slow, *w;
    double rate;

    __device__ double flow(int k, int j, int i) const {
        const double *pair = w + Grid{grid.nz, grid.ny, grid.nx + 1}.place(k, j, i);
        return (pair[0] + pair[1]) / 8;
    }

    __device__ void operator()(int, int j, int i) const {
        int64_t plane = grid.place(1, 0, 0);
        double a = 0, above = 0, x = 0;
        for (int k = 0; k < grid.nz; k++) {
            int64_t at = grid.place(k, j, i);
            double c = k < grid.nz - 1 ? flow(k + 1, j, i) : 0;
            double d = rate * u[at] + slow[at] + tendency[at] -
                       (k > 0 ? a * (stage[at - plane] - stage[at]) : 0) -
                       (k < grid.nz - 1 ? c * (stage[at + plane] - stage[at]) : 0);
            double pivot = rate - a - c - above * a;
            upper[at] = above = c / pivot;
            tendency[at] = x = (d - x * a) / pivot;
            a = -c;
        }
        for (int k = grid.nz - 1; k >= 0; k--) {
            int64_t at = grid.place(k, j, i);
            x = tendency[at] - upper[at] * x;
            tendency[at] = rate * (x - u[at]);
        }
    }
};

struct LatticeBoltzmann {
    Grid grid;
    float *u, *next;
    const bool *solid;
    float omega;

    static __device__ int wrap(int index, int extent) {
        return index < 0 ? extent - 1 : index == extent ? 0 : index;
    }

    __device__ void operator()(int, int j, int i) const {
        const int cx[] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
        const int opposite[] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
        float f[9], density = 0, ux = 0, uy = 0;
#pragma unroll
        for (int q = 0; q < 9; q++) {
            f[q] = u[grid.place(q, wrap(j - cy[q], grid.ny), wrap(i - cx[q], grid.nx))];
            density += f[q];
            ux += cx[q] * f[q];
            uy += cy[q] * f[q];
        }
        ux /= density;
        uy /= density;
        bool is_solid = solid[grid.place(0, j, i)];
#pragma unroll
        for (int q = 0; q < 9; q++) {
            float along = 3 * (cx[q] * ux + cy[q] * uy);
            float weight = q == 0 ? 4.f / 9 : q < 5 ? 1.f / 9 : 1.f / 36;
            float calm =
                weight * density * (1 + along + along * along / 2 - 1.5f * (ux * ux + uy * uy));
            next[grid.place(q, j, i)] = is_solid ? f[opposite[q]] : f[q] + omega * (calm - f[q]);
        }
    }
};

static Grid grid_of(int64_t nz, int64_t ny, int64_t nx) {
    return {(int)nz, (int)ny, (int)nx};
}

extern "C" {

const char *heat2d(int64_t ny, int64_t nx, float *spare, float *u, float alpha, int64_t steps) {
    return take_turns(Heat2d<float>{grid_of(1, ny, nx), u, spare, alpha}, 1, steps);
}

const char *heat2d_f64(int64_t ny, int64_t nx, double *spare, double *u, double alpha,
                       int64_t steps) {
    return take_turns(Heat2d<double>{grid_of(1, ny, nx), u, spare, alpha}, 1, steps);
}

const char *heat3d(int64_t nz, int64_t ny, int64_t nx, float *spare, float *u, int64_t steps) {
    return take_turns(Heat3d{grid_of(nz, ny, nx), u, spare}, 1, steps);
}

const char *wave3d(int64_t nz, int64_t ny, int64_t nx, float *spare, float *u, float *previous,
                   const float *c, int64_t steps) {
    Wave3d step = {grid_of(nz, ny, nx), u, previous, c};
    cudaError_t error = cudaSuccess;
    for (int64_t done = 0; done < steps && !error; done++) {
        error = launch(step.grid, step);
        std::swap(step.u, step.previous);
    }
    float *const exchange[] = {spare, u, previous, spare};
    for (int move = 0; move < 3 && steps % 2 && !error; move++)
        error = copy(exchange[move], exchange[move + 1], nz * ny * nx);
    return finish(error);
}

const char *hdiff(int64_t nz, int64_t ny, int64_t nx, double *, const double *padded,
                  const double *coefficient, double *result) {
    Grid grid = grid_of(nz, ny, nx);
    return finish(launch(grid, Hdiff{grid, padded, coefficient, result}));
}

const char *vadv(int64_t nz, int64_t ny, int64_t nx, double *spare, double *tendency,
                 const double *stage, const double *u, const double *slow, const double *w,
                 double rate) {
    Vadv column = {grid_of(nz, ny, nx), spare, tendency, stage, u, slow, w, rate};
    return finish(launch(grid_of(1, ny, nx), column));
}

const char *lattice_boltzmann(int64_t ny, int64_t nx, float *spare, float *f, const bool *solid,
                              float omega, int64_t steps) {
    return take_turns(LatticeBoltzmann{grid_of(1, ny, nx), f, spare, solid, omega}, 9, steps);
}
}
