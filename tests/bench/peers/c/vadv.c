// Thomas's algorithm on a slab of columns at a time, so that its temporaries stay in cache.
// Their level k + 1 belongs to the fields' level k, and their level 0 is zero.
void advect(long nk, long nj, long ni, double tendency[restrict][nj][ni],
            const double u_stage[restrict][nj][ni], const double u[restrict][nj][ni],
            const double slow[restrict][nj][ni], const double w[restrict][nj][ni + 1],
            double rate) {
#pragma omp parallel for schedule(static)
    for (long j = 0; j < nj; j++) {
        double upper[nk + 1][ni], x[nk + 1][ni], solved[ni];
        for (long i = 0; i < ni; i++)
            upper[0][i] = x[0][i] = solved[i] = 0;

        for (long k = 0; k < nk; k++) {
            // Weights of zero close the ends of the column without a branch in the inner loop.
            long below = k > 0 ? k - 1 : k, above = k < nk - 1 ? k + 1 : k;
            double from_below = k > 0 ? -0.125 : 0, from_above = k < nk - 1 ? 0.125 : 0;
#pragma omp simd
            for (long i = 0; i < ni; i++) {
                double a = from_below * (w[k][j][i] + w[k][j][i + 1]);
                double c = from_above * (w[above][j][i] + w[above][j][i + 1]);
                double d = rate * u[k][j][i] + slow[k][j][i] + tendency[k][j][i] -
                           a * (u_stage[below][j][i] - u_stage[k][j][i]) -
                           c * (u_stage[above][j][i] - u_stage[k][j][i]);
                double inverse = 1 / (rate - a - c - upper[k][i] * a);
                upper[k + 1][i] = c * inverse;
                x[k + 1][i] = (d - x[k][i] * a) * inverse;
            }
        }

        for (long k = nk - 1; k >= 0; k--)
#pragma omp simd
            for (long i = 0; i < ni; i++) {
                solved[i] = x[k + 1][i] - upper[k + 1][i] * solved[i];
                tendency[k][j][i] = rate * (solved[i] - u[k][j][i]);
            }
    }
}
