// Conjugate gradients around any product. The work buffer holds three vectors.
#ifndef BENCH_SOLVERS_H
#define BENCH_SOLVERS_H

#include "csr.h"

static inline void conjugate_gradients(long n, Product *apply, const void *operation,
                                       const double *b, double *x, double tolerance, long limit,
                                       double *work) {
    double *r = work, *p = work + n, *q = work + 2 * n, rr = 0;
#pragma omp parallel for simd schedule(static) reduction(+ : rr)
    for (long i = 0; i < n; i++) {
        x[i] = 0;
        p[i] = r[i] = b[i];
        rr += b[i] * b[i];
    }
    double goal = tolerance * tolerance * rr;
    for (long step = 0; step < limit && rr > goal; step++) {
        double alpha = rr / apply(operation, p, q), next = 0;
#pragma omp parallel for simd schedule(static) reduction(+ : next)
        for (long i = 0; i < n; i++) {
            r[i] -= alpha * q[i];
            next += r[i] * r[i];
        }
        double beta = next / rr;
#pragma omp parallel for simd schedule(static)
        for (long i = 0; i < n; i++) {
            x[i] += alpha * p[i];
            p[i] = r[i] + beta * p[i];
        }
        rr = next;
    }
}

static inline void preconditioned_gradients(long n, Product *apply, const void *operation,
                                            const double *centre, const double *b, double *x,
                                            long steps, double *work) {
    double *r = work, *p = work + n, *q = work + 2 * n, rz = 0;
#pragma omp parallel for simd schedule(static) reduction(+ : rz)
    for (long i = 0; i < n; i++) {
        x[i] = 0;
        r[i] = b[i];
        p[i] = b[i] / centre[i];
        rz += r[i] * p[i];
    }
    for (long step = 0; step < steps; step++) {
        double alpha = rz / apply(operation, p, q), next = 0;
#pragma omp parallel for simd schedule(static) reduction(+ : next)
        for (long i = 0; i < n; i++) {
            r[i] -= alpha * q[i];
            next += r[i] * r[i] / centre[i];
        }
        double beta = next / rz;
#pragma omp parallel for simd schedule(static)
        for (long i = 0; i < n; i++) {
            x[i] += alpha * p[i];
            p[i] = r[i] / centre[i] + beta * p[i];
        }
        rz = next;
    }
}

#endif
