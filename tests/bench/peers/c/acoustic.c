#include "plain.h"

typedef struct {
    float centre, around, previous;
} Weights;

// The update of a point that has so many neighbours inside the room.
static inline Weights weigh(int inside) {
    float wall = inside < 6 ? 0.005f / 1.7320508f : 0, scale = 1 / (1 + wall);
    return (Weights){(2 - inside / 3.f) * scale, scale / 3, (1 - wall) * scale};
}

static inline float update(long ny, long nx, float u[][ny + 2][nx + 2], long k, long j, long i,
                           float previous, Weights w) {
    float around = u[k - 1][j][i] + u[k + 1][j][i] + u[k][j - 1][i] + u[k][j + 1][i] +
                   u[k][j][i - 1] + u[k][j][i + 1];
    return w.centre * u[k][j][i] + w.around * around - w.previous * previous;
}

// Runs the whole row in vectors as if it had no ends, then puts the two ends right.
static inline void step_row(long nz, long ny, long nx, float u[restrict][ny + 2][nx + 2], long k,
                            long j, float *restrict row) {
    int across = (k > 1) + (k < nz) + (j > 1) + (j < ny);
    Weights middle = weigh(across + 2), end = weigh(across + 1);
    float first = update(ny, nx, u, k, j, 1, row[1], end);
    float last = update(ny, nx, u, k, j, nx, row[nx], end);
#pragma omp simd
    for (long i = 1; i <= nx; i++)
        row[i] = update(ny, nx, u, k, j, i, row[i], middle);
    row[1] = first;
    row[nx] = last;
}

// The new field overwrites the previous one.
static void step(long nz, long ny, long nx, float u[restrict][ny + 2][nx + 2],
                 float previous[restrict][ny + 2][nx + 2]) {
    for (long first = 1; first <= ny; first += BLOCK_ROWS) {
#pragma omp for schedule(static) nowait
        for (long k = 1; k <= nz; k++)
            for (long j = first; j < least(first + BLOCK_ROWS, ny + 1); j++)
                step_row(nz, ny, nx, u, k, j, previous[k][j]);
    }
#pragma omp barrier
}

void ring(long nz, long ny, long nx, void *u, void *previous, long steps) {
#pragma omp parallel firstprivate(u, previous)
    for (long t = 0; t < steps; t++) {
        step(nz, ny, nx, u, previous);
        swap(&u, &previous);
    }
}
