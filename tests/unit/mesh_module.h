// The tables and kernels of this program, written by hand:
//
//     map ends[Edges, 2] -> Nodes
//     map next[Edges] -> Edges?
//     sparse A[Nodes, Nodes]: f64
//     sparse Cloud[2, 3, 4]
//     sparse Links[Nodes, Nodes] = (ends[e, 0], ends[e, 1] for e in Edges)
//
//     kernel scale(inout l: f64[A], factor: f64 = 1, out first: f64)
//     kernel degrees(out degree: i32[Nodes], out links: i64)
//     kernel shift(inout u: f32[n], amount: f32, flag: bool = false, out count: i64)
#ifndef STNC_TESTS_UNIT_MESH_MODULE_H
#define STNC_TESTS_UNIT_MESH_MODULE_H

#include "tests/unit/module_tables.h"

enum { NODES, EDGES, N };
enum { ENDS, NEXT, A, CLOUD, LINKS };
enum { SCALE, DEGREES, SHIFT };

static int derivations;

static int derive_links(stn_context *context, const stn_kernel_info *kernel,
                        stn_argument *arguments) {
    (void)kernel, (void)arguments;
    derivations++;
    const int64_t *ends = stn_spaces(context)[ENDS].values.data;
    int status = STN_OK;
    for (int64_t e = 0; status == STN_OK && e < stn_sizes(context)[EDGES]; e++)
        status = stn_space_add_point(context, ends + 2 * e);
    return status;
}

// `first` is the old value at the first point in row-major order; then l = l * factor + A.
static int scale(stn_context *context, const stn_kernel_info *kernel, stn_argument *arguments) {
    (void)kernel;
    const stn_space *a = &stn_spaces(context)[A];
    double *l = arguments[0].field.data;
    arguments[2].scalar.f = a->count ? l[0] : 0;
    for (int64_t p = 0; p < a->count; p++)
        l[p] = l[p] * arguments[1].scalar.f + ((const double *)a->values.data)[p];
    return STN_OK;
}

static int degrees(stn_context *context, const stn_kernel_info *kernel, stn_argument *arguments) {
    (void)kernel;
    const stn_space *links = &stn_spaces(context)[LINKS];
    int32_t *degree = arguments[0].field.data;
    for (int64_t node = 0; node < stn_sizes(context)[NODES]; node++)
        degree[node] = (int32_t)(links->start[node + 1] - links->start[node]);
    arguments[1].scalar.i = links->count;
    return STN_OK;
}

static int shift(stn_context *context, const stn_kernel_info *kernel, stn_argument *arguments) {
    (void)kernel;
    for (int64_t i = 0; i < stn_sizes(context)[N]; i++)
        ((float *)arguments[0].field.data)[i] += (float)arguments[1].scalar.f;
    arguments[3].scalar.i = stn_sizes(context)[N] + stn_context_schedule(context)->depth;
    return arguments[2].scalar.i ? stn_fail(context, STN_ERROR_REQUIRE, "the flag is up") : STN_OK;
}

static const stn_kernel_info links_kernel = {"Links", NEEDS_SIZES(NODES, EDGES), NEEDS_SPACES(ENDS),
                                             .run = derive_links};

static const stn_space_info mesh_spaces[] = {
    [ENDS] = {"ends", .kind = STN_SPACE_MAP, EXTENTS(SIZE(EDGES), NUMBER(2)), .target = NODES},
    [NEXT] = {"next", .kind = STN_SPACE_MAP, EXTENTS(SIZE(EDGES)), .target = EDGES,
              .optional = true},
    [A] = {"A", .kind = STN_SPACE_SPARSE, EXTENTS(SIZE(NODES), SIZE(NODES)), .has_values = true,
           .value_type = STN_F64},
    [CLOUD] = {"Cloud", .kind = STN_SPACE_SPARSE, EXTENTS(NUMBER(2), NUMBER(3), NUMBER(4))},
    [LINKS] = {"Links", .kind = STN_SPACE_SPARSE, EXTENTS(SIZE(NODES), SIZE(NODES)),
               .derive = &links_kernel},
};

static const stn_kernel_info mesh_kernels[] = {
    [SCALE] = {"scale",
               PARAMETERS(FIELD(INOUT, "l", F64, POINTS(A)),
                          {"factor", .type = STN_F64, .has_default = true, {.f = 1}, .size = -1},
                          SCALAR(OUT, "first", F64)),
               NEEDS_SIZES(NODES), NEEDS_SPACES(A), .run = scale},
    [DEGREES] = {"degrees",
                 PARAMETERS(FIELD(OUT, "degree", I32, SIZE(NODES)), SCALAR(OUT, "links", I64)),
                 NEEDS_SIZES(NODES, EDGES), NEEDS_SPACES(ENDS, LINKS), .run = degrees},
    [SHIFT] = {"shift",
               PARAMETERS(FIELD(INOUT, "u", F32, SIZE(N)), SCALAR(IN, "amount", F32),
                          {"flag", .type = STN_BOOL, .has_default = true, .size = -1},
                          SCALAR(OUT, "count", I64)),
               NEEDS_SIZES(N), .run = shift},
};

static const stn_size_info mesh_sizes[] = {{"Nodes", true}, {"Edges", true}, {"n"}};
static const stn_module mesh_module = {"mesh", 3, 5, 3, mesh_sizes, mesh_spaces, mesh_kernels};

#endif
