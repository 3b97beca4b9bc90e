#include "plain.h"

enum { SPEEDS = 9 };

static const int cx[] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int cy[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const float weight[] = {4.f / 9,  1.f / 9,  1.f / 9,  1.f / 9, 1.f / 9,
                               1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

static inline void stream_and_collide(long ny, long nx, float f[restrict][ny + 2][nx + 2],
                                      float next[restrict][ny + 2][nx + 2], long j, long i,
                                      int solid, float omega) {
    float in[SPEEDS], density = 0;
#pragma GCC unroll 9
    for (int q = 0; q < SPEEDS; q++) {
        in[q] = f[q][j - cy[q]][i - cx[q]];
        density += in[q];
    }
    float volume = 1 / density;
    float ux = (in[1] - in[3] + in[5] - in[6] - in[7] + in[8]) * volume;
    float uy = (in[2] - in[4] + in[5] + in[6] - in[7] - in[8]) * volume;
    float along[] = {0, ux, uy, -ux, -uy, ux + uy, uy - ux, -ux - uy, ux - uy};
    float rest = 1 - 1.5f * (ux * ux + uy * uy);
#pragma GCC unroll 9
    for (int q = 0; q < SPEEDS; q++) {
        float equilibrium = weight[q] * density * (rest + along[q] * (3 + 4.5f * along[q]));
        float relaxed = in[q] + omega * (equilibrium - in[q]);
        next[q][j][i] = solid ? in[opposite[q]] : relaxed;
    }
}

static void step(long ny, long nx, float f[restrict][ny + 2][nx + 2],
                 float next[restrict][ny + 2][nx + 2], unsigned char solid[restrict][nx + 2],
                 float omega) {
#pragma omp for schedule(static)
    for (long j = 1; j <= ny; j++) {
#pragma omp simd
        for (long i = 1; i <= nx; i++)
            stream_and_collide(ny, nx, f, next, j, i, solid[j][i], omega);
        for (int q = 0; q < SPEEDS; q++)
            wrap_row(ny, nx, sizeof(float), next[q], j);
    }
}

void flow(long ny, long nx, void *f, void *solid, float omega, long steps, void *next) {
#pragma omp parallel firstprivate(f, next)
    for (long t = 0; t < steps; t++) {
        step(ny, nx, f, next, solid, omega);
        swap(&f, &next);
    }
}
