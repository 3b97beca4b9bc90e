#include "plain.h"

static void step(long ny, long nx, float u[restrict][nx + 2], float next[restrict][nx + 2],
                 float alpha) {
#pragma omp for schedule(static)
    for (long j = 1; j <= ny; j++)
#pragma omp simd
        for (long i = 1; i <= nx; i++)
            next[j][i] = u[j][i] + alpha * (u[j - 1][i] + u[j + 1][i] + u[j][i - 1] + u[j][i + 1] -
                                            4 * u[j][i]);
}

void diffuse(long ny, long nx, void *u, float alpha, long steps, void *next) {
#pragma omp parallel firstprivate(u, next)
    for (long t = 0; t < steps; t++) {
        step(ny, nx, u, next, alpha);
        swap(&u, &next);
    }
}
