#include "plain.h"

static const float ambient = 80;

typedef struct {
    float cx, cy, cz, heating;
} Rates;

static void step_flat(long ny, long nx, float t[restrict][nx + 2], float next[restrict][nx + 2],
                      float power[restrict][nx + 2], Rates r) {
#pragma omp for schedule(static)
    for (long j = 1; j <= ny; j++) {
#pragma omp simd
        for (long i = 1; i <= nx; i++)
            next[j][i] = t[j][i] + r.heating * power[j][i] + r.cz * (ambient - t[j][i]) +
                         r.cy * (t[j - 1][i] + t[j + 1][i] - 2 * t[j][i]) +
                         r.cx * (t[j][i - 1] + t[j][i + 1] - 2 * t[j][i]);
        clamp_row(ny, nx, next, j);
    }
}

void flat(long ny, long nx, void *t, void *power, float cx, float cy, float cz, float heating,
          long steps, void *next) {
#pragma omp parallel firstprivate(t, next)
    for (long step = 0; step < steps; step++) {
        step_flat(ny, nx, t, next, power, (Rates){cx, cy, cz, heating});
        swap(&t, &next);
    }
}

static void step_stacked(long nz, long ny, long nx, float t[restrict][ny + 2][nx + 2],
                         float next[restrict][ny + 2][nx + 2],
                         float power[restrict][ny + 2][nx + 2], Rates r) {
    float centre = 1 - 2 * r.cx - 2 * r.cy - 3 * r.cz;
    for (long first = 1; first <= ny; first += BLOCK_ROWS) {
#pragma omp for schedule(static) nowait
        for (long k = 1; k <= nz; k++) {
            long below = k > 1 ? k - 1 : k, above = least(k + 1, nz);
            for (long j = first; j < least(first + BLOCK_ROWS, ny + 1); j++) {
#pragma omp simd
                for (long i = 1; i <= nx; i++)
                    next[k][j][i] = centre * t[k][j][i] + r.heating * power[k][j][i] +
                                    r.cz * (ambient + t[below][j][i] + t[above][j][i]) +
                                    r.cy * (t[k][j - 1][i] + t[k][j + 1][i]) +
                                    r.cx * (t[k][j][i - 1] + t[k][j][i + 1]);
                clamp_row(ny, nx, next[k], j);
            }
        }
    }
#pragma omp barrier
}

void stacked(long nz, long ny, long nx, void *t, void *power, float cx, float cy, float cz,
             float heating, long steps, void *next) {
#pragma omp parallel firstprivate(t, next)
    for (long step = 0; step < steps; step++) {
        step_stacked(nz, ny, nx, t, next, power, (Rates){cx, cy, cz, heating});
        swap(&t, &next);
    }
}
