#include "plain.h"

// Both buffers hold the fixed frame.
static void step(long ny, long nx, float u[restrict][nx], float next[restrict][nx]) {
#pragma omp for schedule(static)
    for (long j = 1; j < ny - 1; j++)
#pragma omp simd
        for (long i = 1; i < nx - 1; i++) {
            float sides = u[j - 1][i] + u[j + 1][i] + u[j][i - 1] + u[j][i + 1];
            float corners = u[j - 1][i - 1] + u[j - 1][i + 1] + u[j + 1][i - 1] + u[j + 1][i + 1];
            next[j][i] = 0.25f * u[j][i] + 0.15f * sides + 0.05f * corners;
        }
}

void smooth(long ny, long nx, void *u, long steps, void *next) {
#pragma omp parallel firstprivate(u, next)
    for (long t = 0; t < steps; t++) {
        step(ny, nx, u, next);
        swap(&u, &next);
    }
}
