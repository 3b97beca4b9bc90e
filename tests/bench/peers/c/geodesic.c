#include "plain.h"

enum { PANELS = 10, NORTHERN = 5 };

static void fill_northern(long n, double f[][n + 2][n + 2], long p, double pole) {
    long east = (p + 1) % NORTHERN, west = (p + 4) % NORTHERN;
    for (long s = 1; s <= n; s++) {
        f[p][n + 1][s + 1] = f[east][n + 1 - s][1];
        f[p][s][n + 1] = f[NORTHERN + p][s][1];
        f[p][0][s] = f[NORTHERN + west][n][s];
        f[p][s][0] = f[west][n][n + 1 - s];
    }
    f[p][n + 1][1] = pole;
    f[p][0][0] = f[p][1][1];
}

static void fill_southern(long n, double f[][n + 2][n + 2], long p, double pole) {
    long east = (p + 1) % NORTHERN, west = (p + 4) % NORTHERN;
    for (long s = 1; s <= n; s++) {
        f[p][s + 1][n + 1] = f[NORTHERN + east][1][n + 1 - s];
        f[p][n + 1][s] = f[east][1][s];
        f[p][s][0] = f[p - NORTHERN][s][n];
        f[p][0][s] = f[NORTHERN + west][n + 1 - s][n];
    }
    f[p][1][n + 1] = pole;
    f[p][0][0] = f[p][1][1];
}

static void fill_seams(long n, double f[][n + 2][n + 2], const double poles[2]) {
#pragma omp for schedule(static)
    for (long p = 0; p < PANELS; p++)
        if (p < NORTHERN)
            fill_northern(n, f, p, poles[0]);
        else
            fill_southern(n, f, p, poles[1]);
}

static inline double flux(double mass, double chi, double other_mass, double other_chi) {
    return 0.5 * (mass + other_mass) * (other_chi - chi);
}

static inline double inflow(long n, double m[][n + 2], double x[][n + 2], long j, long i) {
    static const int dj[] = {0, 1, 1, 0, -1, -1}, di[] = {1, 1, 0, -1, -1, 0};
    double sum = 0;
    for (int d = 0; d < 6; d++)
        sum += flux(m[j][i], x[j][i], m[j + dj[d]][i + di[d]], x[j + dj[d]][i + di[d]]);
    return sum;
}

static void step_panels(long panels, long ny, long n, double m[restrict][ny + 2][n + 2],
                        double x[restrict][ny + 2][n + 2], double next[restrict][ny + 2][n + 2],
                        double dt) {
#pragma omp for schedule(static) collapse(2) nowait
    for (long p = 0; p < panels; p++)
        for (long j = 1; j <= ny; j++)
#pragma omp simd
            for (long i = 1; i <= n; i++)
                next[p][j][i] = m[p][j][i] + dt * inflow(n, m[p], x[p], j, i);
}

static void step_poles(long n, double m[][n + 2][n + 2], double x[][n + 2][n + 2], double mass[2],
                       const double chi[2], double dt) {
    double north = 0, south = 0;
    for (long p = 0; p < NORTHERN; p++) {
        north += flux(mass[0], chi[0], m[p][n][1], x[p][n][1]);
        south += flux(mass[1], chi[1], m[NORTHERN + p][1][n], x[NORTHERN + p][1][n]);
    }
    mass[0] += dt * north;
    mass[1] += dt * south;
}

void advect(long panels, long ny, long n, void *mass, double *polar_mass, void *chi,
            const double *polar_chi, double dt, long steps, void *next) {
#pragma omp parallel firstprivate(mass, next)
    {
        fill_seams(n, chi, polar_chi);
        for (long t = 0; t < steps; t++) {
            fill_seams(n, mass, polar_mass);
            step_panels(panels, ny, n, mass, chi, next, dt);
#pragma omp single
            step_poles(n, mass, chi, polar_mass, polar_chi, dt);
            swap(&mass, &next);
        }
    }
}
