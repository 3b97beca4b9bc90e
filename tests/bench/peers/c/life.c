#include <stdint.h>

#include "plain.h"

static void step(long ny, long nx, uint8_t cells[restrict][nx + 2],
                 uint8_t next[restrict][nx + 2]) {
#pragma omp for schedule(static)
    for (long j = 1; j <= ny; j++) {
        const uint8_t *up = cells[j - 1], *row = cells[j], *down = cells[j + 1];
#pragma omp simd
        for (long i = 1; i <= nx; i++) {
            uint8_t around = up[i - 1] + up[i] + up[i + 1] + row[i - 1] + row[i + 1] + down[i - 1] +
                             down[i] + down[i + 1];
            next[j][i] = (around == 3) | ((around == 2) & (row[i] == 1));
        }
        wrap_row(ny, nx, sizeof(uint8_t), next, j);
    }
}

static long count(long ny, long nx, uint8_t cells[][nx + 2]) {
    long total = 0;
#pragma omp parallel for schedule(static) reduction(+ : total)
    for (long j = 1; j <= ny; j++) {
        int in_row = 0;
        for (long i = 1; i <= nx; i++)
            in_row += cells[j][i];
        total += in_row;
    }
    return total;
}

void evolve(long ny, long nx, void *cells, long generations, long *population, void *next) {
#pragma omp parallel firstprivate(cells, next)
    for (long t = 0; t < generations; t++) {
        step(ny, nx, cells, next);
        swap(&cells, &next);
    }
    *population = count(ny, nx, generations % 2 ? next : cells);
}
