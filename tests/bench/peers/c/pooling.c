#include <math.h>

#include "plain.h"

static inline float larger(float a, float b) {
    return a > b ? a : b;
}

// Takes the maximum down three rows, and then along the result. Returns the highest peak.
static float pool_row(long nx, const float *above, const float *row, const float *below,
                      float *restrict peaks) {
    float tall[nx + 2], peak = -INFINITY;
#pragma omp simd
    for (long i = 0; i < nx; i++)
        tall[i + 1] = larger(larger(above[i], row[i]), below[i]);
    tall[0] = tall[1];
    tall[nx + 1] = tall[nx];
#pragma omp simd reduction(max : peak)
    for (long i = 0; i < (nx + 1) / 2; i++) {
        peaks[i] = larger(larger(tall[2 * i], tall[2 * i + 1]), tall[2 * i + 2]);
        peak = larger(peak, peaks[i]);
    }
    return peak;
}

void pool(long ny, long nx, const float image[][nx], float peaks[][(nx + 1) / 2], float *peak) {
    float highest = -INFINITY;
#pragma omp parallel for schedule(static) reduction(max : highest)
    for (long j = 0; j < ny; j += 2) {
        const float *above = image[j > 0 ? j - 1 : j], *below = image[least(j + 1, ny - 1)];
        highest = larger(highest, pool_row(nx, above, image[j], below, peaks[j / 2]));
    }
    *peak = highest;
}
