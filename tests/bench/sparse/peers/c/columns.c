#include "csr.h"
#include "levels.h"

static void step(long cells, long nk, const int neighbours[][3], const float *restrict t,
                 float *restrict next) {
#pragma omp for schedule(static)
    for (long c = 0; c < cells; c++) {
        // A cell stands in for its missing neighbours, and then adds nothing.
        const float *own = t + c * nk, *side[3];
        for (int s = 0; s < 3; s++)
            side[s] = neighbours[c][s] < 0 ? own : t + neighbours[c][s] * nk;
#pragma omp simd
        for (long k = 0; k < nk; k++)
            next[c * nk + k] = own[k] + 0.1f * (side[0][k] + side[1][k] + side[2][k] - 3 * own[k]);
    }
}

void smooth(long cells, long nk, const int neighbours[][3], float *t, long steps, float *total,
            float *work) {
    float *buffers[] = {t, work};
#pragma omp parallel
    for (long s = 0; s < steps; s++)
        step(cells, nk, neighbours, buffers[s % 2], buffers[1 - s % 2]);
    copy_back(t, buffers[steps % 2], cells * nk * sizeof *t);
    sum_levels(cells, nk, t, total);
}
