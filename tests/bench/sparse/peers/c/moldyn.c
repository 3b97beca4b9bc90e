#include "scatter.h"

static void add_forces(long atoms, long pairs, const int pair[][2], long copies,
                       double x[restrict][3], double cutoff, double *restrict sums) {
#pragma omp parallel num_threads(copies)
    {
        double(*force)[3] = own_copy(sums, 3 * atoms);
#pragma omp for schedule(static)
        for (long p = 0; p < pairs; p++) {
            int a = pair[p][0], b = pair[p][1];
            double d[3] = {x[a][0] - x[b][0], x[a][1] - x[b][1], x[a][2] - x[b][2]};
            double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
            // A branch here would often be mispredicted.
            double strength = (r2 < cutoff * cutoff) / ((r2 + 0.01) * (r2 + 0.01));
            for (int c = 0; c < 3; c++) {
                force[a][c] += strength * d[c];
                force[b][c] -= strength * d[c];
            }
        }
    }
}

void simulate(long atoms, long pairs, const int pair[][2], long copies, double *x, double *v,
              double dt, double cutoff, long steps, double *work) {
    long length = 3 * atoms;
    for (long t = 0; t < steps; t++) {
#pragma omp parallel for simd schedule(static)
        for (long i = 0; i < length; i++)
            x[i] += dt * v[i];
        add_forces(atoms, pairs, pair, copies, (double(*)[3])x, cutoff, work);
#pragma omp parallel for schedule(static)
        for (long i = 0; i < length; i++)
            v[i] += dt * collect(work, length, copies, i);
    }
}
