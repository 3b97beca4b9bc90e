#include "plain.h"

// The image's variance over its squared mean.
static float speckle(long ny, long nx, float image[][nx + 2]) {
    double sum = 0, squares = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum, squares)
    for (long j = 1; j <= ny; j++) {
        float row_sum = 0, row_squares = 0;
#pragma omp simd reduction(+ : row_sum, row_squares)
        for (long i = 1; i <= nx; i++) {
            row_sum += image[j][i];
            row_squares += image[j][i] * image[j][i];
        }
        sum += row_sum;
        squares += row_squares;
    }
    double mean = sum / (ny * nx);
    return (squares / (ny * nx) - mean * mean) / (mean * mean);
}

static void find_conductance(long ny, long nx, float image[restrict][nx + 2],
                             float c[restrict][nx + 2], float q0) {
    float scale = 1 / (q0 * (1 + q0));
#pragma omp parallel for schedule(static)
    for (long j = 1; j <= ny; j++) {
#pragma omp simd
        for (long i = 1; i <= nx; i++) {
            float here = image[j][i], inverse = 1 / here;
            float north = image[j - 1][i] - here, south = image[j + 1][i] - here;
            float west = image[j][i - 1] - here, east = image[j][i + 1] - here;
            float g =
                (north * north + south * south + west * west + east * east) * inverse * inverse;
            float l = (north + south + west + east) * inverse;
            float q = (g / 2 - l * l / 16) / ((1 + l / 4) * (1 + l / 4));
            float unclipped = 1 / (1 + (q - q0) * scale);
            float positive = unclipped > 0 ? unclipped : 0;
            c[j][i] = positive < 1 ? positive : 1;
        }
        clamp_row(ny, nx, c, j);
    }
}

static void diffuse(long ny, long nx, float image[restrict][nx + 2], float c[restrict][nx + 2],
                    float next[restrict][nx + 2], float lambda) {
#pragma omp parallel for schedule(static)
    for (long j = 1; j <= ny; j++) {
#pragma omp simd
        for (long i = 1; i <= nx; i++) {
            float here = image[j][i];
            float north = image[j - 1][i] - here, south = image[j + 1][i] - here;
            float west = image[j][i - 1] - here, east = image[j][i + 1] - here;
            next[j][i] =
                here +
                lambda / 4 * (c[j][i] * (north + west) + c[j + 1][i] * south + c[j][i + 1] * east);
        }
        clamp_row(ny, nx, next, j);
    }
}

void despeckle(long ny, long nx, void *image, float lambda, long steps, void *next, void *c) {
    for (long t = 0; t < steps; t++) {
        find_conductance(ny, nx, image, c, speckle(ny, nx, image));
        diffuse(ny, nx, image, c, next, lambda);
        swap(&image, &next);
    }
}
