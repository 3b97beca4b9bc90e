#include <math.h>
#include <omp.h>
#include <string.h>

static inline double larger(double a, double b) {
    return a > b ? a : b;
}

static inline double flux(double left, double right) {
    return (left * left + right * right) / 4 - larger(left, right) * (right - left) / 2;
}

// The nx + 1 fluxes through the faces of a row, which has the value 1 beyond its ends.
static inline void find_fluxes(long nx, const double *restrict u, double *restrict faces) {
    faces[0] = flux(1, u[0]);
#pragma omp simd
    for (long i = 1; i < nx; i++)
        faces[i] = flux(u[i - 1], u[i]);
    faces[nx] = flux(u[nx - 1], 1);
}

// Both halves of the midpoint rule, while the row is in cache. Returns its new maximum.
static double step_row(long nx, double *restrict u, double dt) {
    double faces[nx + 1], half[nx], fastest = -INFINITY;
    find_fluxes(nx, u, faces);
#pragma omp simd
    for (long i = 0; i < nx; i++)
        half[i] = u[i] + dt / 2 * (faces[i] - faces[i + 1]);
    find_fluxes(nx, half, faces);
#pragma omp simd reduction(max : fastest)
    for (long i = 0; i < nx; i++) {
        u[i] += dt * (faces[i] - faces[i + 1]);
        fastest = larger(fastest, u[i]);
    }
    return fastest;
}

static double step(long ny, long nx, double u[][nx], double dt) {
    double fastest = -INFINITY;
#pragma omp parallel for schedule(static) reduction(max : fastest)
    for (long j = 0; j < ny; j++)
        fastest = larger(fastest, step_row(nx, u[j], dt));
    return fastest;
}

static double maximum(long count, const double *u) {
    double largest = -INFINITY;
#pragma omp parallel for simd schedule(static) reduction(max : largest)
    for (long i = 0; i < count; i++)
        largest = larger(largest, u[i]);
    return largest;
}

// Each thread runs down a band of columns.
static void accumulate(long ny, long nx, double u[restrict][nx], double total[restrict][nx]) {
#pragma omp parallel
    {
        long band = omp_get_thread_num(), bands = omp_get_num_threads();
        long first = nx * band / bands, end = nx * (band + 1) / bands;
        memcpy(&total[0][first], &u[0][first], (end - first) * sizeof(double));
        for (long j = 1; j < ny; j++)
#pragma omp simd
            for (long i = first; i < end; i++)
                total[j][i] = total[j - 1][i] + u[j][i];
    }
}

void burgers(long ny, long nx, void *u, double end, long *steps, void *below) {
    double time = 0, fastest = maximum(ny * nx, u);
    for (*steps = 0; time < end; ++*steps) {
        double dt = fmin(0.4 / fastest, end - time);
        fastest = step(ny, nx, u, dt);
        time += dt;
    }
    accumulate(ny, nx, u, below);
}
