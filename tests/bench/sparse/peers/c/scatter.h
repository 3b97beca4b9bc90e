// Scatters without atomics: each of `copies` threads adds its edges to an array of its own.
#ifndef BENCH_SCATTER_H
#define BENCH_SCATTER_H

#include <omp.h>

static inline void *own_copy(double *sums, long length) {
    return sums + omp_get_thread_num() * length;
}

// The sum of one element over the copies, which are left as zero for the next step.
static inline double collect(double *sums, long length, long copies, long at) {
    double total = 0;
    for (long copy = 0; copy < copies; copy++) {
        total += sums[copy * length + at];
        sums[copy * length + at] = 0;
    }
    return total;
}

#endif
