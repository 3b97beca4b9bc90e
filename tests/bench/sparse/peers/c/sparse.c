#include "solvers.h"

void spmv(Csr a, const double *x, double *y) {
#pragma omp parallel for schedule(static)
    for (long i = 0; i < a.rows; i++)
        y[i] = row_product(&a, i, x);
}

void forward(Csr a, const double *b, double *x) {
    const double *values = a.values;
    for (long i = 0; i < a.rows; i++) {
        double rest = b[i];
        int at = a.starts[i];
        for (; a.columns[at] < i; at++)
            rest -= values[at] * x[a.columns[at]];
        x[i] = rest / values[at];
    }
}

static inline double relaxed(const Csr *a, long i, const double *x, const double *b) {
    const double *diagonal = a->diagonal;
    return x[i] + (b[i] - row_product(a, i, x)) / diagonal[i];
}

void jacobi(Csr a, double *x, const double *b, long steps, double *work) {
    double *buffers[] = {x, work};
#pragma omp parallel
    for (long t = 0; t < steps; t++) {
        double *old = buffers[t % 2], *next = buffers[1 - t % 2];
#pragma omp for schedule(static)
        for (long i = 0; i < a.rows; i++)
            next[i] = relaxed(&a, i, old, b);
    }
    copy_back(x, buffers[steps % 2], a.rows * sizeof *x);
}

void gauss_seidel(Csr a, double *x, const double *b, long steps) {
    for (long t = 0; t < steps; t++) {
        for (long i = 0; i < a.rows; i++)
            x[i] = relaxed(&a, i, x, b);
        for (long i = a.rows - 1; i >= 0; i--)
            x[i] = relaxed(&a, i, x, b);
    }
}

void cg(Csr a, const double *b, double *x, double tolerance, long limit, double *work) {
    conjugate_gradients(a.rows, csr_product, &a, b, x, tolerance, limit, work);
}
