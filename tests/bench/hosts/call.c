// Prints the seconds that one step on an 8 x 8 grid takes, in the best of several batches.
#include <math.h>
#include <omp.h>
#include <stdio.h>

#include "heat2d.h"

enum { BATCHES = 20, CALLS = 5000 };

int main(void) {
    // Zeros stay zeros, where any other start would fade to denormals.
    static float cells[8][8];
    stn_f32_2d u = {.data = &cells[0][0], .shape = {8, 8}};
    heat2d_context *ctx = heat2d_context_new();
    double best = INFINITY;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = omp_get_wtime();
        for (int call = 0; call < CALLS; call++)
            if (heat2d_diffuse(ctx, u, 0.2f, 1) != STN_OK) {
                fprintf(stderr, "%s\n", heat2d_context_error(ctx));
                return 1;
            }
        best = fmin(best, omp_get_wtime() - start);
    }
    heat2d_context_free(ctx);
    printf("%g\n", best / CALLS);
    return 0;
}
