#include "plain.h"

// The new field overwrites the previous one.
static void step(long nz, long nx, float u[restrict][nx + 2], float previous[restrict][nx + 2],
                 float c[restrict][nx + 2], float damping[restrict][nx + 2]) {
#pragma omp for schedule(static)
    for (long k = 1; k <= nz; k++)
#pragma omp simd
        for (long i = 1; i <= nx; i++) {
            float laplace = u[k - 1][i] + u[k + 1][i] + u[k][i - 1] + u[k][i + 1] - 4 * u[k][i];
            previous[k][i] =
                (2 * u[k][i] - (1 - damping[k][i]) * previous[k][i] + c[k][i] * laplace) /
                (1 + damping[k][i]);
        }
}

static float *at(long nx, float u[][nx + 2], const int point[2]) {
    return &u[point[0] + 1][point[1] + 1];
}

void shoot(long nz, long nx, long ns, long steps, long nr, void *c, void *damping,
           const int sources[][2], const float *wavelet, const int receivers[][2],
           float traces[][nr], void *u, void *previous) {
#pragma omp parallel firstprivate(u, previous)
    for (long t = 0; t < steps; t++) {
        step(nz, nx, u, previous, c, damping);
        swap(&u, &previous);
#pragma omp single
        {
            for (long s = 0; s < ns; s++)
                *at(nx, u, sources[s]) += wavelet[t];
            for (long r = 0; r < nr; r++)
                traces[t][r] = *at(nx, u, receivers[r]);
        }
    }
}
