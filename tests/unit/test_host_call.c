// The outermost call: its checks, what the kernel receives, and how results come home.
#include "tests/unit/module_tables.h"

enum { NY, NX };
enum { ADD, SHUFFLE, SCALARS, DESCEND };

// u += f
static int add(stn_context *context, const stn_kernel_info *kernel, stn_argument *arguments) {
    (void)kernel;
    stn_field *u = &arguments[0].field, *f = &arguments[1].field;
    int status = stn_field_own(context, u, u->block, true);
    for (int64_t j = 0; status == STN_OK && j < u->shape[0]; j++)
        for (int64_t i = 0; i < u->shape[1]; i++)
            ((float *)u->data)[j * u->stride[0] + i] += ((float *)f->data)[j * f->stride[0] + i];
    stn_field_release(f);
    return status;
}

// Each of the first three takes the old value of the parameter that one base-4 digit names.
static int shuffle(stn_context *context, const stn_kernel_info *kernel, stn_argument *arguments) {
    (void)context, (void)kernel;
    stn_field results[3];
    for (int p = 0; p < 3; p++)
        results[p] = stn_field_share(&arguments[arguments[4].scalar.i >> 2 * p & 3].field);
    for (int p = 0; p < 4; p++)
        stn_field_release(&arguments[p].field);
    for (int p = 0; p < 3; p++)
        arguments[p].field = results[p];
    return STN_OK;
}

static int scalars(stn_context *context, const stn_kernel_info *kernel, stn_argument *arguments) {
    (void)kernel;
    arguments[1].scalar.i += 10;
    arguments[2].scalar.f += arguments[0].scalar.f;
    return stn_progress(context, 1, 2);
}

static int descend(stn_context *context, const stn_kernel_info *kernel, stn_argument *arguments) {
    (void)kernel;
    int status = STN_OK;
    for (int level = 0; status == STN_OK && level < arguments[0].scalar.i; level++)
        status = stn_enter(context, "a.stn:3:5");
    return status;
}

#define PLANE(how, name) FIELD(how, name, F32, SIZE(NY), SIZE(NX))

static const stn_kernel_info kernels[] = {
    [ADD] = {PARAMETERS(PLANE(INOUT, "u"), PLANE(IN, "f")), NEEDS_SIZES(NY, NX), .run = add},
    [SHUFFLE] = {PARAMETERS(PLANE(INOUT, "a"), PLANE(INOUT, "b"), PLANE(INOUT, "c"), PLANE(IN, "d"),
                            SCALAR(IN, "digits", I32)),
                 NEEDS_SIZES(NY, NX), .run = shuffle},
    [SCALARS] = {PARAMETERS({"x", .type = STN_F32, .has_default = true, {.f = 0.1}, .size = -1},
                            SCALAR(INOUT, "byte", U8), SCALAR(OUT, "copy", F64)),
                 .run = scalars},
    [DESCEND] = {PARAMETERS(SCALAR(IN, "levels", I32)), .run = descend},
};
static const stn_module module = {"m", 2, 0, 4, LIST(stn_size_info, {"ny"}, {"nx"}), NULL, kernels};

static stn_context *context;

static void set_up(void) {
    context = stn_context_new(&module);
}

static void tear_down(void) {
    stn_context_free(context);
}

START_TEST(works_in_place_without_copies) {
    float u[] = {1, 2, 3, 4}, f[] = {10, 20, 30, 40};
    assert_ok(context, CALL(context, ADD, {u + 2, SHAPE(2, 2), STRIDES(-2, 1)},
                            {f, SHAPE(2, 2), STRIDES(0, 0)}));
    assert_values(float, u, 31, 42, 13, 24);
    ck_assert_int_eq(stn_context_counts(context)->passes, 0);
    ck_assert_int_eq(stn_context_counts(context)->field_bytes, 0);
    ck_assert_str_eq(stn_context_error(context), "");
}

START_TEST(packs_other_layouts) {
    float u[] = {1, 2, 3, 4, 5, 6}, f[] = {10, 20};
    assert_ok(context,
              CALL(context, ADD, {u, SHAPE(2, 3), STRIDES(1, 2)}, {f, SHAPE(2, 3), STRIDES(1, 0)}));
    assert_values(float, u, 11, 22, 13, 24, 15, 26);

    _Alignas(float) char misaligned[1 + sizeof f];
    memcpy(misaligned + 1, f, sizeof f);
    assert_ok(context, CALL(context, ADD, {misaligned + 1, SHAPE(1, 2)}, {f, SHAPE(1, 2)}));
    memcpy(f, misaligned + 1, sizeof f);
    assert_values(float, f, 20, 40);
}

START_TEST(takes_interleaved_and_empty_arrays) {
    float a[] = {1, 10, 2, 20, 3, 30, 4, 40};
    assert_ok(context, CALL(context, ADD, {a, SHAPE(2, 2), STRIDES(4, 2)},
                            {a + 1, SHAPE(2, 2), STRIDES(4, 2)}));
    assert_values(float, a, 11, 10, 22, 20, 33, 30, 44, 40);
    assert_ok(context, CALL(context, ADD, {NULL, SHAPE(3, 0)}, {NULL, SHAPE(3, 0)}));
}

START_TEST(refuses_before_writing) {
    float u[] = {1, 2, 3, 4, 5}, f[4] = {1, 1, 1, 1};
    const int64_t *square = SHAPE(2, 2);
    assert_refused(context, CALL(context, ADD, {u, square}, {NULL, square}), "data of 'f' is NULL");
    assert_refused(context, CALL(context, ADD, {u, square}, {f, SHAPE(2, 1)}),
                   "'f' has shape [2, 1], but expected 2 for axis 1");
    assert_refused(context, CALL(context, ADD, {u, square}, {f, square, NULL, STN_DEVICE}),
                   "'f' is not in host memory");
    assert_refused(context, CALL(context, ADD, {u, square}, {u + 1, square}), "'u' overlaps 'f'");
    assert_refused(context, CALL(context, ADD, {u, square, STRIDES(1, 1)}, {f, square}),
                   "'u' overlaps itself");
    assert_refused(context, CALL(context, ADD, {u, SHAPE(INT64_MAX, 4)}, {f, square}), "too large");
    assert_refused(context, CALL(context, ADD, {u, square, STRIDES(INT64_MIN, 1)}, {f, square}),
                   "beyond any memory");
    assert_refused(context, CALL(context, SCALARS, {NULL}, {u}, {u}), "'byte' overlaps 'copy'");
    assert_refused(context, CALL(context, DESCEND, {NULL}), "'levels' needs a value");
    assert_refused(NULL, CALL(NULL, DESCEND, {NULL}), "context is NULL");
    assert_values(float, u, 1, 2, 3, 4, 5);
}

// Every way to draw three results from four arguments: swaps, cycles, sharing and inputs.
START_TEST(results_come_home_from_anywhere) {
    const int64_t *layouts[] = {STRIDES(2, 1), STRIDES(1, 2)}, *square = SHAPE(2, 2);
    for (int32_t digits = 0; digits < 64; digits++) {
        float old[4][4] = {{1, 2, 2, 3}, {4, 5, 5, 6}, {7, 8, 8, 9}, {10, 11, 11, 12}}, new[4][4];
        memcpy(new, old, sizeof old);
        assert_ok(context, CALL(context, SHUFFLE, {new[0], square}, {new[1], square},
                                {new[2], square, layouts[_i]}, {new[3], square}, {&digits}));
        for (int p = 0; p < 4; p++)
            ck_assert_mem_eq(new[p], old[p == 3 ? 3 : digits >> 2 * p & 3], sizeof old[p]);
    }
}

START_TEST(a_swap_needs_no_third_field) {
    float a = 1, b = 2, c = 3, d = 4;
    const int64_t *one = SHAPE(1, 1);
    int32_t digits = 1 | 0 << 2 | 2 << 4;
    assert_ok(context,
              CALL(context, SHUFFLE, {&a, one}, {&b, one}, {&c, one}, {&d, one}, {&digits}));
    ck_assert(a == 2 && b == 1);
    ck_assert_int_eq(stn_context_counts(context)->field_bytes, 0);
}

START_TEST(scalars_keep_their_types) {
    uint8_t byte = 250;
    double copy = 99;
    assert_ok(context, CALL(context, SCALARS, {NULL}, {&byte}, {&copy}));
    ck_assert_int_eq(byte, 4);
    ck_assert(copy == (double)0.1f);
}

static int cancel(void *user, int64_t done, int64_t total) {
    *(int64_t *)user = 10 * done + total;
    return 1;
}

static int call_again(void *user, int64_t done, int64_t total) {
    (void)done, (void)total;
    *(int64_t *)user = CALL(context, DESCEND, {&(int32_t){0}});
    return 0;
}

START_TEST(the_callback_may_cancel_but_not_call) {
    uint8_t byte = 0;
    double copy;
    int64_t seen = 0;
    assert_ok(context, stn_context_set_progress(context, cancel, &seen));
    assert_fails(context, CALL(context, SCALARS, {NULL}, {&byte}, {&copy}), STN_CANCELLED,
                 "cancel");
    ck_assert_int_eq(seen, 12);
    assert_ok(context, stn_context_set_progress(context, call_again, &seen));
    assert_refused(context, CALL(context, SCALARS, {NULL}, {&byte}, {&copy}), "its own call");
    ck_assert_int_eq(seen, STN_ERROR_ARGUMENT);
    assert_ok(context, stn_context_set_progress(context, NULL, NULL));
    assert_ok(context, CALL(context, SCALARS, {NULL}, {&byte}, {&copy}));
}

START_TEST(recursion_is_limited_afresh_in_each_call) {
    assert_fails(context, CALL(context, DESCEND, {&(int32_t){65}}), STN_ERROR_RECURSION, "a.stn:3");
    assert_ok(context, CALL(context, DESCEND, {&(int32_t){64}}));
}

START_TEST(holds_the_thread_count) {
    assert_refused(context, stn_context_set_threads(context, -1), "but got -1");
    assert_ok(context, stn_context_set_threads(context, 5));
    assert_ok(context, CALL(context, DESCEND, {&(int32_t){0}}));
    ck_assert_int_eq(stn_threads(context), 5);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, works_in_place_without_copies);
    tcase_add_test(tests, packs_other_layouts);
    tcase_add_test(tests, takes_interleaved_and_empty_arrays);
    tcase_add_test(tests, refuses_before_writing);
    tcase_add_loop_test(tests, results_come_home_from_anywhere, 0, 2);
    tcase_add_test(tests, a_swap_needs_no_third_field);
    tcase_add_test(tests, scalars_keep_their_types);
    tcase_add_test(tests, the_callback_may_cancel_but_not_call);
    tcase_add_test(tests, recursion_is_limited_afresh_in_each_call);
    tcase_add_test(tests, holds_the_thread_count);
}
