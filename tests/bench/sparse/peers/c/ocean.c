#include <stdint.h>

#include "solvers.h"

void solve(Csr a, const double *centre, const double *b, double *x, long steps, double *work) {
    preconditioned_gradients(a.rows, csr_product, &a, centre, b, x, steps, work);
}

// Its fields have one ring of ghost cells, which count as land.
typedef struct {
    long ny, nx;
    const uint8_t *wet;
    const double *centre;
} Globe;

static double masked_product(const void *operation, double *p, double *q) {
    const Globe *globe = operation;
    long nx = globe->nx, row = nx + 2;
    for (long first = row; first <= globe->ny * row; first += row) {
        p[first] = p[first + nx];
        p[first + nx + 1] = p[first + 1];
    }
    const uint8_t *wet = globe->wet;
    const double *centre = globe->centre;
    double dot = 0;
#pragma omp parallel for schedule(static) reduction(+ : dot)
    for (long j = 1; j <= globe->ny; j++)
#pragma omp simd reduction(+ : dot)
        for (long i = j * row + 1; i <= j * row + nx; i++) {
            double around = p[i - row - 1] + p[i - row] + p[i - row + 1] + p[i - 1] + p[i + 1] +
                            p[i + row - 1] + p[i + row] + p[i + row + 1];
            q[i] = wet[i] * (centre[i] * p[i] - around);
            dot += p[i] * q[i];
        }
    return dot;
}

void solve_masked(long ny, long nx, const uint8_t *wet, const double *centre, const double *b,
                  double *x, long steps, double *work) {
    Globe globe = {ny, nx, wet, centre};
    preconditioned_gradients((ny + 2) * (nx + 2), masked_product, &globe, centre, b, x, steps,
                             work);
}
