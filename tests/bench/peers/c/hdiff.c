static inline double limited(double flux, double slope) {
    return flux * slope > 0 ? 0 : flux;
}

static inline void laplace_row(long ni, const double u[restrict][ni + 4], long j,
                               double *restrict lap) {
#pragma omp simd
    for (long i = 1; i < ni + 3; i++)
        lap[i] = 4 * u[j][i] - (u[j][i + 1] + u[j + 1][i] + u[j][i - 1] + u[j - 1][i]);
}

// One pass over memory: the Laplacian lives in a ring of three rows.
static void diffuse_plane(long nj, long ni, const double u[restrict][ni + 4],
                          const double coefficient[restrict][ni], double result[restrict][ni]) {
    double ring[3][ni + 4];
    laplace_row(ni, u, 1, ring[1]);
    laplace_row(ni, u, 2, ring[2]);
    for (long j = 2; j < nj + 2; j++) {
        laplace_row(ni, u, j + 1, ring[(j + 1) % 3]);
        const double *before = ring[(j - 1) % 3], *lap = ring[j % 3], *after = ring[(j + 1) % 3];
#pragma omp simd
        for (long i = 2; i < ni + 2; i++) {
            double east = limited(lap[i + 1] - lap[i], u[j][i + 1] - u[j][i]);
            double west = limited(lap[i] - lap[i - 1], u[j][i] - u[j][i - 1]);
            double north = limited(after[i] - lap[i], u[j + 1][i] - u[j][i]);
            double south = limited(lap[i] - before[i], u[j][i] - u[j - 1][i]);
            result[j - 2][i - 2] =
                u[j][i] - coefficient[j - 2][i - 2] * (east - west + north - south);
        }
    }
}

void diffuse(long nk, long nj, long ni, const double padded[][nj + 4][ni + 4],
             const double coefficient[][nj][ni], double result[][nj][ni]) {
#pragma omp parallel for schedule(static)
    for (long k = 0; k < nk; k++)
        diffuse_plane(nj, ni, padded[k], coefficient[k], result[k]);
}
