#include <stdint.h>

#include "plain.h"

enum { REACH = 2 };

// Whether a reflection repeats the edge.
typedef enum { MIRROR, SYMMETRIC } Reflection;

// Copies the finished row j, counted from 0, to the ghost cells that reflect it.
static inline void reflect_row(long ny, long nx, size_t size, void *field, long j,
                               Reflection rule) {
    char(*f)[nx + 2 * REACH][size] = field;
    char(*row)[size] = f[REACH + j] + REACH;
    for (long out = 1; out <= REACH; out++) {
        memcpy(row[-out], row[out - rule], size);
        memcpy(row[nx - 1 + out], row[nx - 1 - out + rule], size);
    }
    for (long out = 1; out <= REACH; out++) {
        if (j == out - rule)
            memcpy(f[REACH - out], f[REACH + j], sizeof *f);
        if (j == ny - 1 - out + rule)
            memcpy(f[REACH + ny - 1 + out], f[REACH + j], sizeof *f);
    }
}

static void step_box(long ny, long nx, double u[restrict][nx + 2 * REACH],
                     double next[restrict][nx + 2 * REACH]) {
#pragma omp for schedule(static)
    for (long j = REACH; j < ny + REACH; j++) {
#pragma omp simd
        for (long i = REACH; i < nx + REACH; i++) {
            double total = 0;
#pragma GCC unroll 5
            for (long a = j - REACH; a <= j + REACH; a++)
                total += u[a][i - 2] + u[a][i - 1] + u[a][i] + u[a][i + 1] + u[a][i + 2];
            next[j][i] = total * (1.0 / 25);
        }
        reflect_row(ny, nx, sizeof(double), next, j - REACH, MIRROR);
    }
}

void box(long ny, long nx, void *u, long steps, void *next) {
#pragma omp parallel firstprivate(u, next)
    for (long t = 0; t < steps; t++) {
        step_box(ny, nx, u, next);
        swap(&u, &next);
    }
}

static inline float nine(long nx, float f[][nx + 2], long j, long i) {
    return (f[j - 1][i - 1] + f[j - 1][i] + f[j - 1][i + 1]) +
           (f[j][i - 1] + f[j][i] + f[j][i + 1]) +
           (f[j + 1][i - 1] + f[j + 1][i] + f[j + 1][i + 1]);
}

static void step_cube(long nz, long ny, long nx, float u[restrict][ny + 2][nx + 2],
                      float next[restrict][ny + 2][nx + 2]) {
    for (long first = 1; first <= ny; first += BLOCK_ROWS) {
#pragma omp for schedule(static) nowait
        for (long k = 1; k <= nz; k++)
            for (long j = first; j < least(first + BLOCK_ROWS, ny + 1); j++) {
#pragma omp simd
                for (long i = 1; i <= nx; i++)
                    next[k][j][i] = (1.0f / 27) * (nine(nx, u[k - 1], j, i) + nine(nx, u[k], j, i) +
                                                   nine(nx, u[k + 1], j, i));
                wrap_row(ny, nx, sizeof(float), next[k], j);
            }
    }
#pragma omp barrier
#pragma omp for schedule(static)
    for (long j = 0; j < ny + 2; j++) {
        memcpy(next[0][j], next[nz][j], sizeof next[0][j]);
        memcpy(next[nz + 1][j], next[1][j], sizeof next[0][j]);
    }
}

void cube(long nz, long ny, long nx, void *u, long steps, void *next) {
#pragma omp parallel firstprivate(u, next)
    for (long t = 0; t < steps; t++) {
        step_cube(nz, ny, nx, u, next);
        swap(&u, &next);
    }
}

static void step_upwind(long n, const double *restrict u, double *restrict next) {
#pragma omp for simd schedule(static)
    for (long i = REACH; i < n + REACH; i++)
        next[i] = u[i] - 0.1 / 6 * (2 * u[i + 1] + 3 * u[i] - 6 * u[i - 1] + u[i - 2]);
#pragma omp single
    {
        memcpy(next, next + n, REACH * sizeof *next);
        memcpy(next + n + REACH, next + REACH, REACH * sizeof *next);
    }
}

void upwind(long n, void *u, long steps, void *next) {
#pragma omp parallel firstprivate(u, next)
    for (long t = 0; t < steps; t++) {
        step_upwind(n, u, next);
        swap(&u, &next);
    }
}

static inline int16_t lower(int16_t a, int16_t b) {
    return a < b ? a : b;
}

static inline int16_t lowest_of_three(const int16_t *middle) {
    return lower(lower(middle[-1], middle[0]), middle[1]);
}

static void step_erode(long ny, long nx, int16_t u[restrict][nx + 2 * REACH],
                       int16_t next[restrict][nx + 2 * REACH]) {
#pragma omp for schedule(static)
    for (long j = REACH; j < ny + REACH; j++) {
#pragma omp simd
        for (long i = REACH; i < nx + REACH; i++) {
            int16_t tips = lower(lower(u[j - 2][i], u[j + 2][i]), lower(u[j][i - 2], u[j][i + 2]));
            int16_t sides = lower(lowest_of_three(&u[j - 1][i]), lowest_of_three(&u[j + 1][i]));
            next[j][i] = lower(lower(tips, sides), lowest_of_three(&u[j][i]));
        }
        reflect_row(ny, nx, sizeof(int16_t), next, j - REACH, SYMMETRIC);
    }
}

void erode(long ny, long nx, void *u, long steps, void *next) {
#pragma omp parallel firstprivate(u, next)
    for (long t = 0; t < steps; t++) {
        step_erode(ny, nx, u, next);
        swap(&u, &next);
    }
}

// Sets the ghost cells of the finished row j, so that the value on the wall between is 1.
static inline void wall_row(long ny, long nx, float f[][nx + 2], long j) {
    f[j][0] = 2 - f[j][1];
    f[j][nx + 1] = 2 - f[j][nx];
    for (long i = 1; j == 1 && i <= nx; i++)
        f[0][i] = 2 - f[1][i];
    for (long i = 1; j == ny && i <= nx; i++)
        f[ny + 1][i] = 2 - f[ny][i];
}

static void step_dirichlet(long ny, long nx, float u[restrict][nx + 2],
                           float next[restrict][nx + 2]) {
#pragma omp for schedule(static)
    for (long j = 1; j <= ny; j++) {
#pragma omp simd
        for (long i = 1; i <= nx; i++)
            next[j][i] = u[j][i] + 0.2f * (u[j - 1][i] + u[j + 1][i] + u[j][i - 1] + u[j][i + 1] -
                                           4 * u[j][i]);
        wall_row(ny, nx, next, j);
    }
}

void dirichlet(long ny, long nx, void *u, long steps, void *next) {
    for (long j = 1; j <= ny; j++)
        wall_row(ny, nx, u, j);
#pragma omp parallel firstprivate(u, next)
    for (long t = 0; t < steps; t++) {
        step_dirichlet(ny, nx, u, next);
        swap(&u, &next);
    }
}
