#include "plain.h"

enum { REACH = 4, GHOSTS = 2 * REACH };

static const float weight[] = {-205.f / 72, 8.f / 5, -1.f / 5, 8.f / 315, -1.f / 560};

static inline float laplace(long ny, long nx, float u[][ny + GHOSTS][nx + GHOSTS], long k, long j,
                            long i) {
    float sum = 3 * weight[0] * u[k][j][i];
    for (long d = 1; d <= REACH; d++)
        sum += weight[d] * (u[k - d][j][i] + u[k + d][j][i] + u[k][j - d][i] + u[k][j + d][i] +
                            u[k][j][i - d] + u[k][j][i + d]);
    return sum;
}

// The new field overwrites the previous one.
static void step(long nz, long ny, long nx, float u[restrict][ny + GHOSTS][nx + GHOSTS],
                 float previous[restrict][ny + GHOSTS][nx + GHOSTS],
                 float c[restrict][ny + GHOSTS][nx + GHOSTS]) {
    for (long first = REACH; first < ny + REACH; first += BLOCK_ROWS) {
#pragma omp for schedule(static) nowait
        for (long k = REACH; k < nz + REACH; k++)
            for (long j = first; j < least(first + BLOCK_ROWS, ny + REACH); j++)
#pragma omp simd
                for (long i = REACH; i < nx + REACH; i++)
                    previous[k][j][i] = 2 * u[k][j][i] - previous[k][j][i] +
                                        c[k][j][i] * laplace(ny, nx, u, k, j, i);
    }
#pragma omp barrier
}

void propagate(long nz, long ny, long nx, void *u, void *previous, void *c, long steps) {
#pragma omp parallel firstprivate(u, previous)
    for (long t = 0; t < steps; t++) {
        step(nz, ny, nx, u, previous, c);
        swap(&u, &previous);
    }
}
