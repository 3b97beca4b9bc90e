// The sparse cases through cuSPARSE's generic interface, with its analysis done beforehand.
// Each function gives NULL, or why it failed.
#include <cuda_runtime.h>
#include <cusparse.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        if (const char *message = failure(call))                                                   \
            return message;                                                                        \
    } while (0)

static const char *failure(cudaError_t error) {
    return error ? cudaGetErrorString(error) : nullptr;
}

static const char *failure(cusparseStatus_t status) {
    return status ? cusparseGetErrorString(status) : nullptr;
}

static const cusparseOperation_t as_is = CUSPARSE_OPERATION_NON_TRANSPOSE;
static const double one = 1, zero = 0;

// An operation from one vector to another.
struct Plan {
    int64_t rows;
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t from, to;
    cusparseSpSVDescr_t solver;
    void *buffer;
};

static __global__ void relax(int64_t rows, double *x, const double *b, const double *product,
                             const double *diagonal) {
    int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < rows)
        x[i] += (b[i] - product[i]) / diagonal[i];
}

static cusparseStatus_t multiply(const Plan *plan) {
    return cusparseSpMV(plan->handle, as_is, &one, plan->matrix, plan->from, &zero, plan->to,
                        CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, plan->buffer);
}

extern "C" {

const char *plan_new(Plan **made, int64_t rows, int64_t entries, int *starts, int *columns,
                     double *values, double *from, double *to) {
    Plan *plan = *made = new Plan{rows};
    TRY(cusparseCreate(&plan->handle));
    TRY(cusparseCreateCsr(&plan->matrix, rows, rows, entries, starts, columns, values,
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                          CUDA_R_64F));
    TRY(cusparseCreateDnVec(&plan->from, rows, from, CUDA_R_64F));
    return failure(cusparseCreateDnVec(&plan->to, rows, to, CUDA_R_64F));
}

const char *plan_free(Plan *plan) {
    if (plan->solver)
        TRY(cusparseSpSV_destroyDescr(plan->solver));
    TRY(cusparseDestroyDnVec(plan->from));
    TRY(cusparseDestroyDnVec(plan->to));
    TRY(cusparseDestroySpMat(plan->matrix));
    TRY(cusparseDestroy(plan->handle));
    TRY(cudaFree(plan->buffer));
    delete plan;
    return nullptr;
}

const char *analyse_product(Plan *plan) {
    size_t bytes = 0;
    TRY(cusparseSpMV_bufferSize(plan->handle, as_is, &one, plan->matrix, plan->from, &zero,
                                plan->to, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
    TRY(cudaMalloc(&plan->buffer, bytes));
    return failure(cusparseSpMV_preprocess(plan->handle, as_is, &one, plan->matrix, plan->from,
                                           &zero, plan->to, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT,
                                           plan->buffer));
}

// The matrix holds the lower triangle, with the diagonal.
const char *analyse_substitution(Plan *plan) {
    size_t bytes = 0;
    cusparseFillMode_t lower = CUSPARSE_FILL_MODE_LOWER;
    TRY(cusparseSpMatSetAttribute(plan->matrix, CUSPARSE_SPMAT_FILL_MODE, &lower, sizeof lower));
    TRY(cusparseSpSV_createDescr(&plan->solver));
    TRY(cusparseSpSV_bufferSize(plan->handle, as_is, &one, plan->matrix, plan->from, plan->to,
                                CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, plan->solver, &bytes));
    TRY(cudaMalloc(&plan->buffer, bytes));
    return failure(cusparseSpSV_analysis(plan->handle, as_is, &one, plan->matrix, plan->from,
                                         plan->to, CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT,
                                         plan->solver, plan->buffer));
}

const char *spmv(const Plan *plan) {
    TRY(multiply(plan));
    return failure(cudaDeviceSynchronize());
}

const char *forward(const Plan *plan) {
    TRY(cusparseSpSV_solve(plan->handle, as_is, &one, plan->matrix, plan->from, plan->to,
                           CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, plan->solver));
    return failure(cudaDeviceSynchronize());
}

// The plan multiplies x into `product`.
const char *jacobi(const Plan *plan, double *x, const double *b, const double *product,
                   const double *diagonal, int64_t steps) {
    for (int64_t step = 0; step < steps; step++) {
        TRY(multiply(plan));
        relax<<<(unsigned)(plan->rows / 256 + 1), 256>>>(plan->rows, x, b, product, diagonal);
    }
    TRY(cudaGetLastError());
    return failure(cudaDeviceSynchronize());
}
}
