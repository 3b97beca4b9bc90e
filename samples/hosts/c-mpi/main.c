// A wave along the diagonal of a periodic block fades by a known factor in each step. The library
// chooses the decomposition, and each rank allocates only its own block.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "heat.h"

enum { N = 48, STEPS = 50 };

static void check(heat_context *ctx, int status) {
    if (status != STN_OK) {
        fprintf(stderr, "%s\n", heat_context_error(ctx));
        MPI_Abort(MPI_COMM_WORLD, status);
    }
}

int main(int argc, char **argv) {
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    heat_context *ctx = heat_context_new();
    check(ctx, heat_context_set_comm(ctx, MPI_COMM_WORLD));
    check(ctx, heat_context_set_size(ctx, "nz", N));
    check(ctx, heat_context_set_size(ctx, "ny", N));
    check(ctx, heat_context_set_size(ctx, "nx", N));

    int64_t start[3];
    stn_f64_3d u = {0};
    check(ctx, heat_context_block(ctx, "diffuse", "u", start, u.shape));
    double *cell = u.data = malloc(sizeof(double) * u.shape[0] * u.shape[1] * u.shape[2]);
    const double angle = 2 * acos(-1) / N;
    for (int64_t k = start[0]; cell && k < start[0] + u.shape[0]; k++)
        for (int64_t j = start[1]; j < start[1] + u.shape[1]; j++)
            for (int64_t i = start[2]; i < start[2] + u.shape[2]; i++)
                *cell++ = sin(angle * (k + j + i));

    double variance;
    check(ctx, heat_diffuse(ctx, u, STEPS, &variance));
    if (rank == 0)
        printf("error: %.1e\n", fabs(variance - pow(0.4 + 0.6 * cos(angle), 2 * STEPS) / 2));

    free(u.data);
    heat_context_free(ctx);
    MPI_Finalize();
    return 0;
}
