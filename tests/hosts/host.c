// A C99 program that links the libraries of plate.stn, mesh.stn and awkward.stn together.
// It runs the one scenario that its argument names.
#include <complex.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "mesh.h"
#include "n2d_heat_e.h"
#include "plate.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static void defaults(plate_context *ctx) {
    float cells[3][3] = {{0}, {0, 1, 0}, {0}};
    stn_f32_2d u = {.data = &cells[0][0], .shape = {3, 3}};
    CHECK(PLATE_DIFFUSE_DEFAULT_ALPHA == 0.2f && PLATE_DIFFUSE_DEFAULT_STEPS == 3);
    CHECK(plate_diffuse(ctx, u, PLATE_DIFFUSE_DEFAULT_ALPHA, 1) == STN_OK);
    CHECK(fabsf(cells[1][1] - 0.2f) < 1e-6f && cells[0][1] == 0.2f && cells[0][0] == 0);
}

static void strides(plate_context *ctx) {
    const double source[] = {1, 2, 3, 4, 5, 6};
    double target[12] = {0}, total;
    stn_const_f64_2d transposed = {.data = source, .shape = {3, 2}, .stride = {1, 3}};
    stn_f64_2d backwards = {.data = target + 11, .shape = {3, 2}, .stride = {-4, -2}};
    CHECK(plate_scale(ctx, transposed, 10, backwards, &total) == STN_OK);
    const double expected[] = {0, 60, 0, 30, 0, 50, 0, 20, 0, 40, 0, 10};
    CHECK(memcmp(target, expected, sizeof expected) == 0 && total == 21);
}

static void refusals(plate_context *ctx) {
    double cells[] = {1, 2, 3, 4, 5, 6, 7, 8}, total = -1;
    stn_const_f64_2d a = {.data = cells, .shape = {2, 2}};
    stn_f64_2d overlapping = {.data = cells + 3, .shape = {2, 2}};
    stn_f64_2d narrow = {.data = cells + 4, .shape = {2, 1}};
    stn_f64_2d fitting = {.data = cells + 4, .shape = {2, 2}};
    CHECK(plate_scale(ctx, a, 2, overlapping, &total) == STN_ERROR_ARGUMENT);
    CHECK(strstr(plate_context_error(ctx), "overlap"));
    CHECK(plate_scale(ctx, a, 2, narrow, &total) == STN_ERROR_ARGUMENT);
    CHECK(strstr(plate_context_error(ctx), "'r'"));
    CHECK(plate_scale(ctx, a, 2, fitting, NULL) == STN_ERROR_ARGUMENT);
    CHECK(plate_scale(NULL, a, 2, fitting, &total) == STN_ERROR_ARGUMENT);
    CHECK(cells[3] == 4 && cells[4] == 5 && total == -1);
}

static void reuse_after_errors(plate_context *ctx) {
    int64_t quotient;
    CHECK(plate_divide(ctx, 1, 0, &quotient) == STN_ERROR_DIVISION);
    CHECK(strstr(plate_context_error(ctx), "plate.stn:"));
    CHECK(plate_divide(ctx, 13, 1, &quotient) == STN_ERROR_REQUIRE);
    CHECK(strstr(plate_context_error(ctx), "100%n of 13 is unlucky"));
    CHECK(plate_divide(ctx, -7, 2, &quotient) == STN_OK);
    CHECK(quotient == -4 && strcmp(plate_context_error(ctx), "") == 0);
}

static void fixed_sizes(plate_context *ctx) {
    int32_t cells[3];
    stn_i32_1d r = {.data = cells, .shape = {3}};
    CHECK(plate_context_set_size(ctx, "width", 4) == STN_ERROR_ARGUMENT);
    CHECK(plate_context_set_size(ctx, "length", 4) == STN_OK);
    CHECK(plate_ramp(ctx, r) == STN_ERROR_ARGUMENT);
    CHECK(plate_context_set_size(ctx, "length", STN_UNSET) == STN_OK);
    CHECK(plate_ramp(ctx, r) == STN_OK && cells[2] == 2);
}

static int cancel(void *calls, int64_t done, int64_t total) {
    CHECK(done >= 0 && (total == -1 || done <= total));
    return ++*(int *)calls;
}

static void cancellation(plate_context *ctx) {
    static float cells[64 * 64];
    stn_f32_2d u = {.data = cells, .shape = {64, 64}};
    int calls = 0;
    CHECK(plate_context_set_progress(ctx, cancel, &calls) == STN_OK);
    CHECK(plate_diffuse(ctx, u, 0.1f, 100000) == STN_CANCELLED && calls == 1);
    CHECK(plate_context_set_progress(ctx, NULL, NULL) == STN_OK);
    CHECK(plate_diffuse(ctx, u, 0.1f, 100) == STN_OK && calls == 1);
}

static void denormals(plate_context *ctx) {
    float cell = 1;
    CHECK(plate_diffuse(ctx, (stn_f32_2d){.data = &cell, .shape = {1, 1}}, 0.1f, 2) == STN_OK);
    volatile float smallest_normal = FLT_MIN;
    CHECK(smallest_normal / 2 > 0);
}

static void check_product(mesh_context *ctx, double first, double second) {
    const double x[] = {1, 10};
    double y[2];
    CHECK(mesh_multiply(ctx, (stn_const_f64_1d){.data = x, .shape = {2}},
                        (stn_f64_1d){.data = y, .shape = {2}}) == STN_OK);
    CHECK(y[0] == first && y[1] == second);
}

// Each form gives the matrix [[2, 3], [0, 4]].
static void sparse_forms(mesh_context *ctx) {
    const int32_t start[] = {0, 2, 3}, columns[] = {1, 0, 1};
    const int64_t rows_from_1[] = {2, 1, 1, 2}, columns_from_1[] = {2, 1, 2, 2};
    const bool mask[] = {true, true, false, true};
    const stn_sparse forms[] = {
        {STN_CSR, {2, 2}, 3, start, {columns}, NULL, (const double[]){3, 2, 4}, 32, 0},
        {STN_COO,
         {2, 2},
         4,
         NULL,
         {rows_from_1, columns_from_1},
         NULL,
         (const double[]){1, 2, 3, 3},
         64,
         1},
        {STN_MASK, {2, 2}, 0, NULL, {NULL}, mask, (const double[]){2, 3, 4}, 0, 0},
    };
    for (size_t i = 0; i < COUNT(forms); i++) {
        CHECK(mesh_context_bind_A(ctx, &forms[i]) == STN_OK);
        check_product(ctx, 32, 40);
    }
    CHECK(mesh_context_update_A(ctx, (const double[]){5, 6, 7}, 3) == STN_OK);
    check_product(ctx, 65, 70);
}

static void maps(mesh_context *ctx) {
    int64_t cells[3], count, points[2][2];
    stn_i64_1d degree = {.data = cells, .shape = {3}};
    CHECK(mesh_degrees(ctx, degree) == STN_ERROR_UNBOUND);
    const int32_t table[] = {2, 3, 1, 2};
    const stn_map ends = {.data = table, .shape = {2, 2}, .index_bits = 32, .base = 1};
    CHECK(mesh_context_bind_ends(ctx, &ends) == STN_OK);
    CHECK(mesh_degrees(ctx, degree) == STN_OK && cells[0] == 1 && cells[1] == 2 && cells[2] == 1);

    CHECK(mesh_context_set_size(ctx, "Nodes", 3) == STN_OK);
    CHECK(mesh_context_count_Links(ctx, &count) == STN_OK && count == 2);
    CHECK(mesh_context_points_Links(ctx, &points[0][0], 0) == STN_OK);
    CHECK(points[0][0] == 0 && points[0][1] == 1 && points[1][0] == 1 && points[1][1] == 2);
}

static void awkward_names(n2d_heat_e_context *ctx) {
    double sum;
    CHECK(n2d_heat_e_context_new_(ctx, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, &sum) == STN_OK && sum == 55);
    CHECK(n2d_heat_e_Delta_t(ctx) == STN_OK);
    CHECK(isinf(N2D_HEAT_E_LEN_DEFAULT_PRESENT));
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*on_plate)(plate_context *ctx);
        void (*on_mesh)(mesh_context *ctx);
        void (*on_awkward)(n2d_heat_e_context *ctx);
    } scenarios[] = {
        {"defaults", .on_plate = defaults},
        {"strides", .on_plate = strides},
        {"refusals", .on_plate = refusals},
        {"reuse_after_errors", .on_plate = reuse_after_errors},
        {"fixed_sizes", .on_plate = fixed_sizes},
        {"cancellation", .on_plate = cancellation},
        {"denormals", .on_plate = denormals},
        {"sparse_forms", .on_mesh = sparse_forms},
        {"maps", .on_mesh = maps},
        {"awkward_names", .on_awkward = awkward_names},
    };
    CHECK(argc == 2);
    size_t chosen = 0;
    while (strcmp(scenarios[chosen].name, argv[1]) != 0)
        CHECK(++chosen < COUNT(scenarios));

    plate_context *plate = plate_context_new();
    mesh_context *mesh = mesh_context_new();
    n2d_heat_e_context *awkward = n2d_heat_e_context_new();
    if (scenarios[chosen].on_plate)
        scenarios[chosen].on_plate(plate);
    else if (scenarios[chosen].on_mesh)
        scenarios[chosen].on_mesh(mesh);
    else
        scenarios[chosen].on_awkward(awkward);
    plate_context_free(plate);
    mesh_context_free(mesh);
    n2d_heat_e_context_free(awkward);
    return EXIT_SUCCESS;
}
