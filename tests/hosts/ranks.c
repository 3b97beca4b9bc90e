// A C99 program for four ranks, which links the library of shared.stn and runs all its scenarios.
// All values are small whole numbers, so every order of summing is exact.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shared.h"

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0                                                                         \
                 : (void)(fprintf(stderr, "%s:%d: not true on rank %d: %s\n%s\n", __FILE__,        \
                                  __LINE__, rank, #condition, shared_context_error(ctx)),          \
                          MPI_Abort(MPI_COMM_WORLD, 1)))
#define SAYS(words) (strstr(shared_context_error(ctx), words) != NULL)

enum { NY = 11, NX = 20, STEPS = 5, NODES = 60, EDGES = 90, POINTS = 2 * NODES };

static int rank;

static double first_value(int64_t j, int64_t i) {
    return (double)((j * 7 + i * i) % 5);
}

static void spread_by_hand(double u[NY][NX]) {
    for (int j = 0; j < NY; j++)
        for (int i = 0; i < NX; i++)
            u[j][i] = first_value(j, i);
    for (int step = 0; step < STEPS; step++) {
        double old[NY][NX];
        memcpy(old, u, sizeof old);
        for (int j = 0; j < NY; j++)
            for (int i = 0; i < NX; i++)
                u[j][i] = old[(j + NY - 3) % NY][(i + 1) % NX] +
                          old[(j + 2) % NY][(i + NX - 2) % NX] - old[j][i];
    }
}

// The block lies inside a wider array, so that it has strides.
static stn_f64_2d block_of(shared_context *ctx, const char *field, double *room, int64_t *start) {
    stn_f64_2d view = {.data = room, .stride = {NX + 3, 1}};
    CHECK(shared_context_block(ctx, "spread", field, start, view.shape) == STN_OK);
    for (int64_t j = 0; j < view.shape[0]; j++)
        for (int64_t i = 0; i < view.shape[1]; i++)
            room[j * view.stride[0] + i] = first_value(start[0] + j, start[1] + i);
    return view;
}

static void check_spread(shared_context *ctx) {
    double whole[NY][NX], cells[NY][NX + 3], edges[NY + 1][NX + 3], total, sum = 0;
    int64_t at[2], face_at[2];
    stn_f64_2d u = block_of(ctx, "u", *cells, at), faces = block_of(ctx, "faces", *edges, face_at);
    CHECK(shared_spread(ctx, u, faces, STEPS, &total) == STN_OK);
    spread_by_hand(whole);
    for (int j = 0; j < NY; j++)
        for (int i = 0; i < NX; i++)
            sum += whole[j][i];
    CHECK(total == sum);
    for (int64_t j = 0; j < u.shape[0]; j++)
        for (int64_t i = 0; i < u.shape[1]; i++)
            CHECK(cells[j][i] == whole[at[0] + j][at[1] + i]);
    for (int64_t j = face_at[0]; j < face_at[0] + faces.shape[0]; j++)
        for (int64_t i = face_at[1]; i < face_at[1] + faces.shape[1]; i++)
            CHECK(edges[j - face_at[0]][i - face_at[1]] ==
                  j + 2 * (whole[(j + NY - 3) % NY][i] + whole[(j + 3) % NY][(i + 1) % NX]));
}

static void own_grid(shared_context *ctx) {
    int64_t shape[2], points;
    CHECK(shared_context_block(ctx, "spread", "u", NULL, shape) == STN_OK);
    points = shape[0] * shape[1];
    CHECK(points <= 3 * NX);
    MPI_Allreduce(MPI_IN_PLACE, &points, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    CHECK(points == NY * NX);
    check_spread(ctx);
    check_spread(ctx);
}

static int state_block(shared_context *ctx, const int64_t blocks[4][4]) {
    return shared_context_set_block(ctx, "spread", "u", blocks[rank], blocks[rank] + 2);
}

static void stated_grid(shared_context *ctx) {
    const int64_t thin[4][4] = {{1, 0, 0, NX}, {2, 0, 9, NX}, {0, 0, 1, NX}, {1, 0, 1, NX}};
    const int64_t square[4][4] = {{4, 1, 7, 19}, {0, 0, 4, 1}, {0, 1, 4, 19}, {4, 0, 7, 1}};
    const int64_t gap[4][4] = {{0, 0, 2, NX}, {3, 0, 2, NX}, {5, 0, 2, NX}, {7, 0, 4, NX}};
    const int64_t twice[4][4] = {{0, 0, 5, 9}, {0, 0, 5, 9}, {5, 0, 6, 9}, {5, 9, 6, 11}};
    int64_t start[2], shape[2];
    CHECK(state_block(ctx, thin) == STN_OK);
    check_spread(ctx);
    CHECK(state_block(ctx, square) == STN_OK);
    CHECK(state_block(ctx, gap) == STN_ERROR_ARGUMENT && SAYS("Cartesian"));
    CHECK(state_block(ctx, twice) == STN_ERROR_ARGUMENT && SAYS("Cartesian"));
    CHECK(shared_context_set_block(ctx, "columns", "u", thin[rank], thin[rank] + 2) ==
              STN_ERROR_ARGUMENT &&
          SAYS("axis 0 of 'u' must be whole"));
    CHECK(shared_context_block(ctx, "spread", "u", start, shape) == STN_OK);
    CHECK(start[0] == square[rank][0] && shape[1] == square[rank][3]);
    check_spread(ctx);
}

static void two_communicators(shared_context *ctx) {
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0, -rank, &half);
    CHECK(shared_context_set_comm(ctx, MPI_COMM_NULL) == STN_ERROR_ARGUMENT);
    CHECK(shared_context_set_comm(ctx, half) == STN_OK);
    MPI_Comm_free(&half);
    check_spread(ctx);
}

static void refusal_on_one(shared_context *ctx) {
    double cells[NY][NX + 3] = {{0}}, edges[NY + 1][NX + 3], before[NY][NX + 3], total;
    int64_t at[2];
    stn_f64_2d u = block_of(ctx, "u", *cells, at), faces = block_of(ctx, "faces", *edges, at);
    stn_f64_2d shorter = u, missing = u;
    memcpy(before, cells, sizeof cells);
    shorter.shape[0] -= rank == 2;
    missing.data = rank == 1 ? NULL : u.data;
    CHECK(shared_spread(ctx, shorter, faces, 1, &total) == STN_ERROR_ARGUMENT && SAYS("on rank 2"));
    CHECK(shared_spread(ctx, missing, faces, 1, &total) == STN_ERROR_ARGUMENT && SAYS("NULL"));
    CHECK(shared_spread(ctx, u, rank ? faces : u, 1, &total) == STN_ERROR_ARGUMENT &&
          SAYS("overlaps"));
    CHECK(shared_spread(ctx, u, faces, rank, &total) == STN_ERROR_ARGUMENT && SAYS("disagree"));
    CHECK(shared_context_block(ctx, "spread", rank ? "u" : "v", at, NULL) == STN_ERROR_ARGUMENT &&
          SAYS("no field 'v'"));
    CHECK(memcmp(before, cells, sizeof cells) == 0);
    check_spread(ctx);
}

static void failure_on_one(shared_context *ctx) {
    const double table[4] = {0};
    double cells[NY][NX + 3];
    int64_t places[NY * NX] = {rank == 3 ? 9 : 0}, at[2];
    stn_f64_2d u = block_of(ctx, "u", *cells, at);
    stn_const_i64_2d view = {.data = places, .shape = {u.shape[0], u.shape[1]}};
    CHECK(shared_pick(ctx, view, (stn_const_f64_1d){.data = table, .shape = {4}}, u) ==
              STN_ERROR_INDEX &&
          SAYS("index 9 is outside `table`"));
    cells[0][0] = rank == 1 ? -5 : 0;
    CHECK(shared_idle(ctx, u) == STN_ERROR_REQUIRE && SAYS("it is -5"));
    check_spread(ctx);
}

static int stop_on_rank_two(void *user, int64_t done, int64_t total) {
    (void)user, (void)total;
    return rank == 2 && done >= 3;
}

static void cancel_on_one(shared_context *ctx) {
    double cells[NY][NX + 3], edges[NY + 1][NX + 3], total;
    int64_t at[2];
    stn_f64_2d u = block_of(ctx, "u", *cells, at), faces = block_of(ctx, "faces", *edges, at);
    shared_context_set_progress(ctx, stop_on_rank_two, NULL);
    CHECK(shared_idle(ctx, u) == STN_CANCELLED);
    CHECK(shared_spread(ctx, u, faces, INT64_C(1) << 50, &total) == STN_CANCELLED);
    shared_context_set_progress(ctx, NULL, NULL);
    check_spread(ctx);
}

// Each node has two entries, which are bound last first.
typedef struct {
    int64_t ends[EDGES][2], rows[POINTS], columns[POINTS];
    double values[POINTS];
} Mesh;

static void bind_mesh(shared_context *ctx, Mesh *mesh, int reach) {
    for (int e = 0; e < EDGES; e++) {
        mesh->ends[e][0] = e * 7 % NODES;
        mesh->ends[e][1] = (e * 7 + reach + e % 3) % NODES;
    }
    for (int p = 0; p < POINTS; p++) {
        mesh->rows[p] = (POINTS - 1 - p) / 2;
        mesh->columns[p] = (mesh->rows[p] + p % 2 * reach) % NODES;
        mesh->values[p] = p % 4;
    }
    stn_map map = {.data = mesh->ends, .shape = {EDGES, 2}, .index_bits = 64};
    stn_sparse matrix = {.format = STN_COO,
                         .shape = {NODES, NODES},
                         .count = POINTS,
                         .index = {mesh->rows, mesh->columns},
                         .values = mesh->values,
                         .index_bits = 64};
    CHECK(shared_context_bind_ends(ctx, &map) == STN_OK);
    CHECK(shared_context_bind_A(ctx, &matrix) == STN_OK);
}

typedef struct {
    int64_t count, indices[POINTS];
    double values[POINTS];
} Part;

static stn_f64_1d part_of(shared_context *ctx, const char *field, Part *part) {
    CHECK(shared_context_block(ctx, "flow", field, NULL, &part->count) == STN_OK);
    CHECK(shared_context_indices(ctx, "flow", field, 0, part->indices) == STN_OK);
    return (stn_f64_1d){.data = part->values, .shape = {part->count}};
}

// Returns the nodes of this rank.
static Part check_flow(shared_context *ctx, const Mesh *mesh) {
    double x[NODES], y[NODES], along[EDGES], own_x[NODES];
    Part nodes, edges, points;
    for (int i = 0; i < NODES; i++)
        x[i] = i * i % 7, y[i] = i;
    for (int p = 0; p < POINTS; p++) {
        y[mesh->rows[p]] += mesh->values[p] * x[mesh->columns[p]];
        y[mesh->columns[p]] -= mesh->values[p] * x[mesh->rows[p]];
    }
    for (int e = 0; e < EDGES; e++) {
        along[e] = e * (x[mesh->ends[e][1]] - x[mesh->ends[e][0]]);
        y[mesh->ends[e][0]] += along[e];
        y[mesh->ends[e][1]] -= along[e];
    }
    stn_f64_1d on_nodes = part_of(ctx, "y", &nodes), on_edges = part_of(ctx, "along", &edges);
    stn_f64_1d on_points = part_of(ctx, "weights", &points);
    for (int i = 0; i < nodes.count; i++)
        own_x[i] = x[nodes.indices[i]];
    CHECK(shared_flow(ctx, (stn_const_f64_1d){.data = own_x, .shape = {nodes.count}}, on_nodes,
                      on_edges, on_points) == STN_OK);
    for (int i = 0; i < nodes.count; i++)
        CHECK(nodes.values[i] == y[nodes.indices[i]]);
    for (int e = 0; e < edges.count; e++)
        CHECK(edges.values[e] == along[edges.indices[e]]);
    for (int64_t *p = points.indices; p < points.indices + points.count; p++)
        CHECK(points.values[p - points.indices] == mesh->values[*p] * y[mesh->columns[*p]]);
    int64_t counts[] = {nodes.count, edges.count, points.count};
    MPI_Allreduce(MPI_IN_PLACE, counts, 3, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    CHECK(counts[0] == NODES && counts[1] == EDGES && counts[2] == POINTS);
    return nodes;
}

static void own_mesh(shared_context *ctx) {
    Mesh mesh;
    bind_mesh(ctx, &mesh, 1);
    Part first = check_flow(ctx, &mesh);
    CHECK(first.count > 0 && first.count < NODES / 2);
    mesh.values[5] = mesh.values[70] = 11;
    CHECK(shared_context_update_A(ctx, mesh.values, POINTS) == STN_OK);
    check_flow(ctx, &mesh);
    bind_mesh(ctx, &mesh, 23);
    Part second = check_flow(ctx, &mesh);
    CHECK(second.count == first.count &&
          memcmp(first.indices, second.indices, (size_t)first.count * sizeof(int64_t)) == 0);
}

static void stated_mesh(shared_context *ctx) {
    Mesh mesh;
    int64_t own[NODES], count = 0;
    for (int i = NODES - 1; i >= 0; i--) // the last rank has none
        if (i % 3 == rank)
            own[count++] = i;
    CHECK(shared_context_set_elements(ctx, "Nodes", own, count) == STN_OK);
    bind_mesh(ctx, &mesh, 2);
    Part nodes = check_flow(ctx, &mesh);
    CHECK(nodes.count == count && memcmp(nodes.indices, own, (size_t)count * sizeof *own) == 0);
    own[0] = 0;
    CHECK(shared_context_set_elements(ctx, "Nodes", own, count) == STN_ERROR_ARGUMENT &&
          SAYS("twice"));
    own[0] = NODES;
    CHECK(shared_context_set_elements(ctx, "Nodes", own, count) == STN_ERROR_ARGUMENT &&
          SAYS("outside"));
    CHECK(shared_context_set_elements(ctx, "ny", own, count) == STN_ERROR_ARGUMENT);
    check_flow(ctx, &mesh);
}

// The first ends of the edges come round again after NODES of them.
static void conflict_between_two(shared_context *ctx) {
    Mesh mesh;
    Part nodes;
    int32_t values[NODES];
    int64_t own[EDGES], count = 0;
    for (int e = 0; e < EDGES; e++)
        if ((e < NODES ? e % 3 : 3) == rank)
            own[count++] = e;
    bind_mesh(ctx, &mesh, 1);
    CHECK(shared_context_set_elements(ctx, "Edges", own, count) == STN_OK);
    stn_i32_1d x = {.data = values, .shape = {part_of(ctx, "x", &nodes).shape[0]}};
    CHECK(shared_pin(ctx, NODES + 1, x) == STN_ERROR_CONFLICT && SAYS("one element of `x`"));
    CHECK(shared_pin(ctx, NODES - 1, x) == STN_OK);
    for (int i = 0; i < nodes.count; i++)
        CHECK(mesh.ends[values[i] < 0 ? NODES - 1 : values[i]][0] == nodes.indices[i]);
}

static void different_meshes(shared_context *ctx) {
    Mesh mesh;
    int64_t count;
    bind_mesh(ctx, &mesh, 1 + (rank == 3));
    CHECK(shared_context_block(ctx, "flow", "x", NULL, &count) == STN_ERROR_ARGUMENT &&
          SAYS("disagree"));
    bind_mesh(ctx, &mesh, 1);
    check_flow(ctx, &mesh);
}

int main(int argc, char **argv) {
    void (*const scenarios[])(shared_context *) = {
        own_grid,      stated_grid, two_communicators, refusal_on_one,   failure_on_one,
        cancel_on_one, own_mesh,    stated_mesh,       different_meshes, conflict_between_two};
    shared_context *ctx = shared_context_new();
    if (shared_context_block(ctx, "spread", "u", NULL, NULL) == STN_OK || !SAYS("MPI_Init"))
        return EXIT_FAILURE;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        shared_context_free(ctx);
        ctx = shared_context_new();
        shared_context_set_threads(ctx, 1);
        shared_context_set_size(ctx, "ny", NY);
        shared_context_set_size(ctx, "nx", NX);
        scenarios[i](ctx);
        if (rank == 0)
            puts("passed");
    }
    MPI_Finalize();
    shared_context_free(ctx);
    return EXIT_SUCCESS;
}
