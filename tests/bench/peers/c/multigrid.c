#include <math.h>
#include <string.h>

// Coarser levels cost less than waking the other threads.
enum { SMALLEST_PARALLEL = 127 };

static inline double around(long n, double u[][n + 2], long j, long i) {
    return u[j - 1][i] + u[j + 1][i] + u[j][i - 1] + u[j][i + 1];
}

static void smooth(long n, double u[restrict][n + 2], double f[restrict][n + 2]) {
    for (long colour = 0; colour < 2; colour++)
#pragma omp parallel for schedule(static) if (n >= SMALLEST_PARALLEL)
        for (long j = 1; j <= n; j++)
            for (long i = 1 + (j + 1 + colour) % 2; i <= n; i += 2)
                u[j][i] = (f[j][i] + around(n, u, j, i)) / 4;
}

static inline void residual_row(long n, double u[][n + 2], double f[][n + 2], long j,
                                double *restrict r) {
#pragma omp simd
    for (long i = 1; i <= n; i++)
        r[i] = f[j][i] + around(n, u, j, i) - 4 * u[j][i];
}

// Also zeroes the coarse unknowns. The fine residual never goes to memory.
static void restrict_residual(long n, double u[][n + 2], double f[][n + 2],
                              double coarse_u[restrict][n / 2 + 2],
                              double coarse_f[restrict][n / 2 + 2]) {
#pragma omp parallel for schedule(static) if (n >= SMALLEST_PARALLEL)
    for (long j = 1; j <= n / 2; j++) {
        double r[3][n + 2];
        for (long row = 0; row < 3; row++)
            residual_row(n, u, f, 2 * j - 1 + row, r[row]);
#pragma omp simd
        for (long i = 1; i <= n; i++)
            r[1][i] += (r[0][i] + r[2][i]) / 2;
#pragma omp simd
        for (long i = 1; i <= n / 2; i++)
            coarse_f[j][i] = r[1][2 * i] + (r[1][2 * i - 1] + r[1][2 * i + 1]) / 2;
        memset(coarse_u[j], 0, sizeof coarse_u[j]);
    }
}

static void add_prolonged(long n, double u[restrict][n + 2], double coarse[restrict][n / 2 + 2]) {
#pragma omp parallel for schedule(static) if (n >= SMALLEST_PARALLEL)
    for (long j = 1; j <= n; j++) {
        const double *a = coarse[j / 2], *b = coarse[(j + 1) / 2];
        u[j][1] += (a[1] + b[1]) / 4;
#pragma omp simd
        for (long i = 1; i <= n / 2; i++) {
            u[j][2 * i] += (a[i] + b[i]) / 2;
            u[j][2 * i + 1] += (a[i] + b[i] + a[i + 1] + b[i + 1]) / 4;
        }
    }
}

// The coarser levels lie one after another in the zeroed work buffers.
static void cycle(long n, void *u, void *f, double *coarse_u, double *coarse_f) {
    smooth(n, u, f);
    if (n == 1)
        return;
    long size = (n / 2 + 2) * (n / 2 + 2);
    restrict_residual(n, u, f, (void *)coarse_u, (void *)coarse_f);
    cycle(n / 2, coarse_u, coarse_f, coarse_u + size, coarse_f + size);
    add_prolonged(n, u, (void *)coarse_u);
    smooth(n, u, f);
}

static double residual_norm(long ny, long nx, double u[][nx + 2], double f[][nx + 2]) {
    double squares = 0;
#pragma omp parallel for schedule(static) reduction(+ : squares)
    for (long j = 1; j <= ny; j++)
#pragma omp simd reduction(+ : squares)
        for (long i = 1; i <= nx; i++) {
            double r = f[j][i] + around(nx, u, j, i) - 4 * u[j][i];
            squares += r * r;
        }
    return sqrt(squares);
}

void solve(long ny, long nx, void *u, void *f, long cycles, double *residual, double *coarse_u,
           double *coarse_f) {
    for (long t = 0; t < cycles; t++)
        cycle(nx, u, f, coarse_u, coarse_f);
    *residual = residual_norm(ny, nx, u, f);
}
