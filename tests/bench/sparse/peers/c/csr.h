// What the sparse peers in C share.
//
// A peer takes its sizes and spaces, the kernel's arguments in order, and then one work buffer.
#ifndef BENCH_CSR_H
#define BENCH_CSR_H

#include <string.h>

// The columns of each row ascend, and include the diagonal.
typedef struct {
    long rows;
    int *starts, *columns;
    void *values, *diagonal;
} Csr;

static inline double row_product(const Csr *a, long i, const double *x) {
    const double *values = a->values;
    double total = 0;
    for (int at = a->starts[i]; at < a->starts[i + 1]; at++)
        total += values[at] * x[a->columns[at]];
    return total;
}

// Sets q to the operator times p, and returns the dot product of p and q.
typedef double Product(const void *operation, double *p, double *q);

static inline double csr_product(const void *operation, double *p, double *q) {
    const Csr *a = operation;
    double dot = 0;
#pragma omp parallel for schedule(static) reduction(+ : dot)
    for (long i = 0; i < a->rows; i++) {
        q[i] = row_product(a, i, p);
        dot += p[i] * q[i];
    }
    return dot;
}

// An odd number of steps between a field and a work buffer leaves the result in the wrong one.
static inline void copy_back(void *field, const void *newest, size_t bytes) {
    if (field != newest)
        memcpy(field, newest, bytes);
}

#endif
