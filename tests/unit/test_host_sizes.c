// How a call finds its sizes.
#include "tests/unit/module_tables.h"

enum { N, M, K };

static const stn_size_info sizes[] = {{"n"}, {"m"}, {"k", .has_default = true, .default_value = 4}};

typedef struct {
    const stn_extent *extents[2];
    int64_t shape[2];
    int size;      // the one to look at, which is needed along with those in the extents
    int64_t value; // or -1 if the call is refused
    const char *message;
} Case;

#define PLUS(extent, value) FORMULA(ADD, extent, NUMBER(value))
#define HALF(extent) FORMULA(DIV, extent, NUMBER(2))

static const Case cases[] = {
    {{SIZE(N), SIZE(N)}, {0, 0}, N, 0},
    {{PLUS(SIZE(N), 1), NUMBER(2)}, {8, 2}, N, 7},
    {{FORMULA(SUB, NUMBER(10), SIZE(N)), NUMBER(2)}, {3, 2}, N, 7},
    {{PLUS(FORMULA(MUL, NUMBER(2), SIZE(N)), -1), NUMBER(2)}, {13, 2}, N, 7},
    {{FORMULA(MUL, SIZE(N), SIZE(N)), NUMBER(0)}, {9000000000000000000 / 100, 0}, N, 300000000},
    {{HALF(PLUS(SIZE(N), 1)), HALF(SIZE(N))}, {4, 3}, N, 7},
    {{HALF(SIZE(N)), FORMULA(MOD, SIZE(N), NUMBER(2))}, {3, 1}, N, 7},
    {{FORMULA(ADD, SIZE(N), SIZE(M)), FORMULA(SUB, SIZE(N), SIZE(M))}, {1000, 10}, M, 495},
    {{FORMULA(MAX, SIZE(N), NUMBER(3)), NUMBER(1)}, {5, 1}, N, 5},
    {{FORMULA(MUL, SIZE(N), SIZE(K)), NUMBER(1)}, {12, 1}, N, 3},
    {{SIZE(K), NUMBER(1)}, {9, 1}, K, 9},
    {{SIZE(N), NUMBER(1)}, {9, 1}, K, 4},
    {{SIZE(N), PLUS(SIZE(N), 1)},
     {3, 5},
     N,
     -1,
     "'u' has shape [3, 5], but expected 4 for axis 1: that is n + 1, with n = 3 from axis 0 of "
     "'u'"},
    {{SIZE(N), NUMBER(2)}, {3, 5}, N, -1, "expected 2 for axis 1"},
    {{FORMULA(MUL, NUMBER(2), SIZE(N)), NUMBER(1)}, {7, 1}, N, -1, "no sizes give 7 for axis 0"},
    {{NUMBER(1), FORMULA(MUL, SIZE(N), SIZE(N))}, {1, 8}, N, -1, "no sizes give 8 for axis 1"},
    {{PLUS(SIZE(N), 4), NUMBER(1)}, {2, 1}, N, -1, "no sizes give 2"},
    {{HALF(PLUS(SIZE(N), 1)), NUMBER(1)}, {3, 1}, N, -1, "is (n + 1) // 2; give 'n' a value"},
    {{FORMULA(MUL, SIZE(N), SIZE(M)), NUMBER(1)}, {12, 1}, N, -1, "more than one value"},
    {{SIZE(N), NUMBER(1)}, {3, 1}, M, -1, "nothing fixes the size 'm'"},
    {{SIZE(N), NUMBER(1)}, {-3, 1}, N, -1, "[-3, 1]"},
};

static bool mentions(const stn_extent *extent, int size) {
    if (extent->left)
        return mentions(extent->left, size) || mentions(extent->right, size);
    return extent->kind == STN_EXTENT_SIZE && extent->value == size;
}

START_TEST(solves_extents) {
    const Case *test = &cases[_i];
    int needed[3], count = 0;
    for (int size = N; size <= K; size++)
        if (size == test->size || mentions(test->extents[0], size) ||
            mentions(test->extents[1], size))
            needed[count++] = size;
    stn_kernel_info kernel = {PARAMETERS(FIELD(IN, "u", F32, test->extents[0], test->extents[1]),
                                         FIELD(OUT, "r", F32, SIZE(test->size))),
                              .sizes = needed, .size_count = count};
    stn_module module = {"m", 3, 0, 1, sizes, NULL, &kernel};
    g_autoptr(stn_context) context = stn_context_new(&module);

    int64_t shapes[2 * STN_MAX_RANK];
    stn_host_argument arguments[2] = {{.shape = test->shape}};
    if (test->message) {
        assert_refused(context, stn_find_shapes(context, 0, arguments, shapes), test->message);
    } else {
        assert_ok(context, stn_find_shapes(context, 0, arguments, shapes));
        ck_assert_int_eq(shapes[STN_MAX_RANK], test->value);
    }
}

static int report_size(stn_context *context, const stn_kernel_info *kernel,
                       stn_argument *arguments) {
    (void)kernel;
    ck_assert_int_eq(arguments[0].scalar.i, stn_sizes(context)[N]);
    arguments[2].scalar = arguments[0].scalar;
    return STN_OK;
}

static const stn_kernel_info kernels[] = {
    {PARAMETERS({.name = "n", .type = STN_I32, .size = N}, FIELD(IN, "u", U8, SIZE(N)),
                SCALAR(OUT, "seen", I64)),
     NEEDS_SIZES(N), .run = report_size},
    {PARAMETERS(
         {.name = "k", .type = STN_I64, .size = K, .has_default = true, .default_value = {6}},
         FIELD(OUT, "r", U8, PLUS(SIZE(K), -2), FORMULA(DIV, NUMBER(9), PLUS(SIZE(K), -3)))),
     NEEDS_SIZES(K)},
};
static const stn_module module = {"m", 3, 0, 2, sizes, NULL, kernels};

START_TEST(parameters_and_settings_agree_with_shapes) {
    g_autoptr(stn_context) context = stn_context_new(&module);
    uint8_t u[5] = {0};
    int64_t seen = 0;
    assert_ok(context, CALL(context, 0, {NULL}, {u, SHAPE(5)}, {&seen}));
    ck_assert_int_eq(seen, 5);
    assert_refused(context, CALL(context, 0, {&(int32_t){4}}, {u, SHAPE(5)}, {&seen}),
                   "n = 4 as given");
    assert_refused(context, CALL(context, 0, {&(int32_t){-1}}, {u, SHAPE(5)}, {&seen}), "negative");

    assert_ok(context, stn_context_set_size(context, "n", 3));
    assert_refused(context, CALL(context, 0, {NULL}, {u, SHAPE(5)}, {&seen}), "n = 3 as given");
    assert_refused(context, CALL(context, 0, {&(int32_t){5}}, {u, SHAPE(5)}, {&seen}), "set to 3");
    assert_ok(context, stn_context_set_size(context, "n", STN_UNSET));
    assert_ok(context, CALL(context, 0, {&(int32_t){2}}, {u, SHAPE(2)}, {&seen}));
    ck_assert_int_eq(seen, 2);

    assert_refused(context, stn_context_set_size(context, "q", 3), "no size 'q'");
    assert_refused(context, stn_context_set_size(context, "n", -2), "negative");
}

START_TEST(finds_the_shapes_of_outputs) {
    g_autoptr(stn_context) context = stn_context_new(&module);
    int64_t shapes[2 * STN_MAX_RANK], k = 1;
    stn_host_argument arguments[2] = {{NULL}};
    assert_ok(context, stn_find_shapes(context, 1, arguments, shapes));
    assert_values(int64_t, shapes + STN_MAX_RANK, 4, 3);
    arguments[0].data = &k;
    assert_refused(context, stn_find_shapes(context, 1, arguments, shapes), "is negative: k + -2");
    k = 3;
    assert_refused(context, stn_find_shapes(context, 1, arguments, shapes), "division by zero");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, solves_extents, 0, G_N_ELEMENTS(cases));
    tcase_add_test(tests, parameters_and_settings_agree_with_shapes);
    tcase_add_test(tests, finds_the_shapes_of_outputs);
}
