#include <math.h>

static void step_electric(long ny, long nx, double hz[restrict][nx], double ex[restrict][nx],
                          double ey[restrict][nx + 1], double source) {
#pragma omp for schedule(static)
    for (long j = 0; j < ny; j++) {
        if (j > 0)
#pragma omp simd
            for (long i = 0; i < nx; i++)
                ex[j][i] += 0.5 * (hz[j][i] - hz[j - 1][i]);
        ey[j][0] = source;
#pragma omp simd
        for (long i = 1; i < nx; i++)
            ey[j][i] -= 0.5 * (hz[j][i] - hz[j][i - 1]);
    }
}

static void step_magnetic(long ny, long nx, double hz[restrict][nx], double ex[restrict][nx],
                          double ey[restrict][nx + 1]) {
#pragma omp for schedule(static)
    for (long j = 0; j < ny; j++)
#pragma omp simd
        for (long i = 0; i < nx; i++)
            hz[j][i] += 0.7 * (ex[j + 1][i] - ex[j][i] - ey[j][i + 1] + ey[j][i]);
}

void fdtd(long ny, long nx, void *hz, void *ex, void *ey, long steps) {
#pragma omp parallel
    for (long t = 0; t < steps; t++) {
        step_electric(ny, nx, hz, ex, ey, sin(0.1 * t));
        step_magnetic(ny, nx, hz, ex, ey);
    }
}
