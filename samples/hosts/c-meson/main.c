// Cools the plate's lowest mode, which each step shrinks by a known factor.
#include <math.h>
#include <stdio.h>

#include "heat.h"

enum { N = 63, STEPS = 500 };

int main(void) {
    static double cells[N][N];
    const double angle = acos(-1) / (N + 1), alpha = HEAT_DIFFUSE_DEFAULT_ALPHA;
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            cells[j][i] = sin((j + 1) * angle) * sin((i + 1) * angle);

    heat_context *ctx = heat_context_new();
    stn_f64_2d u = {.data = &cells[0][0], .shape = {N, N}};
    int status = heat_diffuse(ctx, u, alpha, STEPS);
    if (status != STN_OK)
        fprintf(stderr, "%s\n", heat_context_error(ctx));
    heat_context_free(ctx);

    double exact = pow(1 - 4 * alpha * (1 - cos(angle)), STEPS);
    printf("centre: %.12f\n", cells[N / 2][N / 2]);
    printf("error: %.1e\n", fabs(cells[N / 2][N / 2] - exact));
    return status;
}
