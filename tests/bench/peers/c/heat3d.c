#include "plain.h"

static void step(long nz, long ny, long nx, float u[restrict][ny + 2][nx + 2],
                 float next[restrict][ny + 2][nx + 2]) {
    for (long first = 1; first <= ny; first += BLOCK_ROWS) {
#pragma omp for schedule(static) nowait
        for (long k = 1; k <= nz; k++)
            for (long j = first; j < least(first + BLOCK_ROWS, ny + 1); j++)
#pragma omp simd
                for (long i = 1; i <= nx; i++)
                    next[k][j][i] = 0.4f * u[k][j][i] +
                                    0.1f * (u[k - 1][j][i] + u[k + 1][j][i] + u[k][j - 1][i] +
                                            u[k][j + 1][i] + u[k][j][i - 1] + u[k][j][i + 1]);
    }
#pragma omp barrier
}

void diffuse(long nz, long ny, long nx, void *u, long steps, void *next) {
#pragma omp parallel firstprivate(u, next)
    for (long t = 0; t < steps; t++) {
        step(nz, ny, nx, u, next);
        swap(&u, &next);
    }
}
