// What the plain C peers share.
//
// A peer takes the grid's extents, the kernel's arguments in order, and then its work buffers.
// Fields come with their ghost cells filled, so the points of a halo of 1 run from 1 to n.
// One team of threads runs all steps, and each thread swaps its own pointers.
#ifndef BENCH_PLAIN_H
#define BENCH_PLAIN_H

#include <string.h>

// The rows of a cache block. In 3-D, a thread streams a block through its slab of planes.
enum { BLOCK_ROWS = 16 };

static inline long least(long a, long b) {
    return a < b ? a : b;
}

static inline void swap(void **a, void **b) {
    void *kept = *a;
    *a = *b;
    *b = kept;
}

// Copies the finished row j to the ghost cells that show it under a periodic rule.
static inline void wrap_row(long ny, long nx, size_t size, void *field, long j) {
    char(*f)[nx + 2][size] = field;
    memcpy(f[j][0], f[j][nx], size);
    memcpy(f[j][nx + 1], f[j][1], size);
    if (j == 1)
        memcpy(f[ny + 1], f[j], sizeof f[j]);
    if (j == ny)
        memcpy(f[0], f[j], sizeof f[j]);
}

// The same under a clamping rule.
static inline void clamp_row(long ny, long nx, float f[][nx + 2], long j) {
    f[j][0] = f[j][1];
    f[j][nx + 1] = f[j][nx];
    if (j == 1)
        memcpy(f[0], f[j], sizeof f[j]);
    if (j == ny)
        memcpy(f[ny + 1], f[j], sizeof f[j]);
}

#endif
