#include "plain.h"

// Sums the eight settled terms in vectors, which leaves one multiply-add in the recurrence.
static void relax_stretch(const double *up, double *row, const double *down, long count) {
    const double ninth = 1.0 / 9;
    double settled[count], left = row[-1];
#pragma omp simd
    for (long i = 0; i < count; i++)
        settled[i] = ninth * (up[i - 1] + up[i] + up[i + 1] + row[i] + row[i + 1] + down[i - 1] +
                              down[i] + down[i + 1]);
    for (long i = 0; i < count; i++)
        row[i] = left = settled[i] + ninth * left;
}

// A pipeline: threads take rows in turn, and each stays two stretches behind the row above.
void relax(long ny, long nx, double a[][nx], long steps) {
    enum { STRETCHES = 8 };
    long width = (nx - 2 + STRETCHES - 1) / STRETCHES;
#pragma omp parallel
    for (long t = 0; t < steps; t++)
#pragma omp for schedule(static, 1) ordered(2)
        for (long j = 1; j < ny - 1; j++)
            for (long s = 0; s < STRETCHES; s++) {
#pragma omp ordered depend(sink : j - 1, s) depend(sink : j - 1, s + 1)
                long i = 1 + s * width, count = least(width, nx - 1 - i);
                if (count > 0)
                    relax_stretch(&a[j - 1][i], &a[j][i], &a[j + 1][i], count);
#pragma omp ordered depend(source)
            }
}
