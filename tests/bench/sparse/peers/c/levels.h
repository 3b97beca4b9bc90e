// The end of columns.stn, which two peers share.
#ifndef BENCH_LEVELS_H
#define BENCH_LEVELS_H

static inline void sum_levels(long cells, long nk, const float *t, float *total) {
#pragma omp parallel for schedule(static)
    for (long c = 0; c < cells; c++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (long k = 0; k < nk; k++)
            sum += t[c * nk + k];
        total[c] = sum;
    }
}

#endif
