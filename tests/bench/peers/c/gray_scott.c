#include "plain.h"

static inline float laplace(long nx, float f[][nx + 2], long j, long i) {
    return f[j - 1][i] + f[j + 1][i] + f[j][i - 1] + f[j][i + 1] - 4 * f[j][i];
}

static void step(long ny, long nx, float u[restrict][nx + 2], float v[restrict][nx + 2],
                 float next_u[restrict][nx + 2], float next_v[restrict][nx + 2], float feed,
                 float kill) {
#pragma omp for schedule(static)
    for (long j = 1; j <= ny; j++) {
#pragma omp simd
        for (long i = 1; i <= nx; i++) {
            float rate = u[j][i] * v[j][i] * v[j][i];
            next_u[j][i] = u[j][i] + 0.16f * laplace(nx, u, j, i) - rate + feed * (1 - u[j][i]);
            next_v[j][i] = v[j][i] + 0.08f * laplace(nx, v, j, i) + rate - (feed + kill) * v[j][i];
        }
        wrap_row(ny, nx, sizeof(float), next_u, j);
        wrap_row(ny, nx, sizeof(float), next_v, j);
    }
}

void react(long ny, long nx, void *u, void *v, float feed, float kill, long steps, void *next_u,
           void *next_v) {
#pragma omp parallel firstprivate(u, v, next_u, next_v)
    for (long t = 0; t < steps; t++) {
        step(ny, nx, u, v, next_u, next_v, feed, kill);
        swap(&u, &next_u);
        swap(&v, &next_v);
    }
}
