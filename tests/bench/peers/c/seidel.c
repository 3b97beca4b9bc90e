#include "plain.h"

// Sums the eight settled terms in vectors, which leaves one multiply-add in the recurrence.
static void relax_stretch(const double *up, double *row, const double *down, long count) {
    const double ninth = 1.0 / 9;
    double settled[count], left = row[-1];
#pragma omp simd
    for (long i = 0; i < count; i++)
        settled[i] = ninth * (up[i - 1] + up[i] + up[i + 1] + row[i] + row[i + 1] + down[i - 1] +
                              down[i] + down[i + 1]);
    for (long i = 0; i < count; i++)
        row[i] = left = settled[i] + ninth * left;
}

// The points of a block of rows whose i + j lies in [start, start + width).
static void relax_tile(long ny, long nx, double a[][nx], long first, long start, long width) {
    for (long j = first; j < least(first + BLOCK_ROWS, ny - 1); j++) {
        long i = start - j > 1 ? start - j : 1, end = least(start - j + width, nx - 1);
        if (i < end)
            relax_stretch(&a[j - 1][i], &a[j][i], &a[j + 1][i], end - i);
    }
}

// A pipeline: threads take blocks of rows in turn, and a skewed tile waits for the one above it.
void relax(long ny, long nx, double a[][nx], long steps) {
    // Short rows take less time to relax than to hand over.
    long tiles = nx < 1024 ? 1 : 16;
    long width = (ny + nx) / tiles + 1, blocks = (ny - 2 + BLOCK_ROWS - 1) / BLOCK_ROWS;
#pragma omp parallel if (tiles > 1)
    for (long t = 0; t < steps; t++)
#pragma omp for schedule(static, 1) ordered(2)
        for (long block = 0; block < blocks; block++)
            for (long tile = 0; tile < tiles; tile++) {
#pragma omp ordered depend(sink : block - 1, tile)
                relax_tile(ny, nx, a, 1 + block * BLOCK_ROWS, tile * width, width);
#pragma omp ordered depend(source)
            }
}
