// For each case, `inspect_CASE` makes the optimised handle that `CASE` takes after the matrix.
#include <mkl_service.h>
#include <mkl_spblas.h>
#include <stdio.h>
#include <stdlib.h>

#include "levels.h"
#include "solvers.h"

// So many that MKL spares no effort.
enum { EXPECTED_CALLS = 100000 };

#define AS_IS SPARSE_OPERATION_NON_TRANSPOSE

typedef struct matrix_descr View;
static const View general = {SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL,
                             SPARSE_DIAG_NON_UNIT};
static const View lower = {SPARSE_MATRIX_TYPE_TRIANGULAR, SPARSE_FILL_MODE_LOWER,
                           SPARSE_DIAG_NON_UNIT};
static const View symmetric = {SPARSE_MATRIX_TYPE_SYMMETRIC, SPARSE_FILL_MODE_LOWER,
                               SPARSE_DIAG_NON_UNIT};

static void check(sparse_status_t status) {
    if (status != SPARSE_STATUS_SUCCESS) {
        fprintf(stderr, "MKL failed with status %d\n", status);
        exit(EXIT_FAILURE);
    }
}

// MKL shares the threads of the loops around it, where a team of its own would compete with them.
void use_threads(int count) {
    mkl_set_threading_layer(MKL_THREADING_GNU);
    mkl_set_num_threads(count);
}

static sparse_matrix_t create(Csr a) {
    sparse_matrix_t handle;
    check(mkl_sparse_d_create_csr(&handle, SPARSE_INDEX_BASE_ZERO, a.rows, a.rows, a.starts,
                                  a.starts + 1, a.columns, a.values));
    return handle;
}

static sparse_matrix_t optimised(sparse_matrix_t handle) {
    check(mkl_sparse_set_memory_hint(handle, SPARSE_MEMORY_AGGRESSIVE));
    check(mkl_sparse_optimize(handle));
    return handle;
}

sparse_matrix_t inspect_spmv(Csr a) {
    sparse_matrix_t handle = create(a);
    check(mkl_sparse_set_mv_hint(handle, AS_IS, general, EXPECTED_CALLS));
    return optimised(handle);
}

void spmv(Csr a, sparse_matrix_t handle, const double *x, double *y) {
    (void)a;
    check(mkl_sparse_d_mv(AS_IS, 1, handle, general, x, 0, y));
}

sparse_matrix_t inspect_forward(Csr a) {
    sparse_matrix_t handle = create(a);
    check(mkl_sparse_set_sv_hint(handle, AS_IS, lower, EXPECTED_CALLS));
    return optimised(handle);
}

void forward(Csr a, sparse_matrix_t handle, const double *b, double *x) {
    (void)a;
    check(mkl_sparse_d_trsv(AS_IS, 1, handle, lower, b, x));
}

sparse_matrix_t inspect_jacobi(Csr a) {
    return inspect_spmv(a);
}

void jacobi(Csr a, sparse_matrix_t handle, double *x, const double *b, long steps, double *work) {
    const double *diagonal = a.diagonal;
    for (long t = 0; t < steps; t++) {
        spmv(a, handle, x, work);
#pragma omp parallel for simd schedule(static)
        for (long i = 0; i < a.rows; i++)
            x[i] += (b[i] - work[i]) / diagonal[i];
    }
}

sparse_matrix_t inspect_gauss_seidel(Csr a) {
    sparse_matrix_t handle = create(a);
    check(mkl_sparse_set_symgs_hint(handle, AS_IS, symmetric, EXPECTED_CALLS));
    return optimised(handle);
}

void gauss_seidel(Csr a, sparse_matrix_t handle, double *x, const double *b, long steps) {
    (void)a;
    for (long t = 0; t < steps; t++)
        check(mkl_sparse_d_symgs(AS_IS, handle, symmetric, 1, b, x));
}

sparse_matrix_t inspect_cg(Csr a) {
    sparse_matrix_t handle = create(a);
    check(mkl_sparse_set_dotmv_hint(handle, AS_IS, general, EXPECTED_CALLS));
    return optimised(handle);
}

static double product(const void *handle, double *p, double *q) {
    double dot;
    check(mkl_sparse_d_dotmv(AS_IS, 1, (sparse_matrix_t)handle, general, p, 0, q, &dot));
    return dot;
}

void cg(Csr a, sparse_matrix_t handle, const double *b, double *x, double tolerance, long limit,
        double *work) {
    conjugate_gradients(a.rows, product, handle, b, x, tolerance, limit, work);
}

sparse_matrix_t inspect_ocean(Csr a) {
    return inspect_cg(a);
}

void ocean(Csr a, sparse_matrix_t handle, const double *centre, const double *b, double *x,
           long steps, double *work) {
    preconditioned_gradients(a.rows, product, handle, centre, b, x, steps, work);
}

sparse_matrix_t inspect_columns(Csr a, long nk) {
    sparse_matrix_t handle;
    check(mkl_sparse_s_create_csr(&handle, SPARSE_INDEX_BASE_ZERO, a.rows, a.rows, a.starts,
                                  a.starts + 1, a.columns, a.values));
    check(mkl_sparse_set_mm_hint(handle, AS_IS, general, SPARSE_LAYOUT_ROW_MAJOR, nk,
                                 EXPECTED_CALLS));
    return optimised(handle);
}

void columns(Csr a, sparse_matrix_t handle, long nk, float *t, long steps, float *total,
             float *work) {
    float *buffers[] = {t, work};
    for (long s = 0; s < steps; s++)
        check(mkl_sparse_s_mm(AS_IS, 1, handle, general, SPARSE_LAYOUT_ROW_MAJOR, buffers[s % 2],
                              nk, nk, 0, buffers[1 - s % 2], nk));
    copy_back(t, buffers[steps % 2], a.rows * nk * sizeof *t);
    sum_levels(a.rows, nk, t, total);
}
