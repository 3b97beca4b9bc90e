// Overlap tests and copies on random strided views, against element-by-element answers.
#include "tests/unit/module_tables.h"

#include "targets/runtime/processor.h"

enum { MEMORY_BYTES = 8192, ROUNDS = 20000 };

static const stn_module empty_module = {"m"};

static stn_field random_view(GRand *random, char *memory) {
    static const stn_type types[] = {STN_U8, STN_I16, STN_F32, STN_F64};
    stn_field view = {.data = memory + MEMORY_BYTES / 2 + g_rand_int_range(random, -40, 40),
                      .type = types[g_rand_int_range(random, 0, 4)],
                      .rank = g_rand_int_range(random, 1, 5)};
    for (int axis = 0; axis < view.rank; axis++) {
        view.shape[axis] = g_rand_int_range(random, 1, 5);
        view.stride[axis] = g_rand_int_range(random, -24, 25);
    }
    return view;
}

static char *address_of(const stn_field *view, int64_t element) {
    int64_t offset = 0;
    for (int axis = view->rank - 1; axis >= 0; element /= view->shape[axis--]) {
        g_assert(view->shape[axis] > 0);
        offset += element % view->shape[axis] * view->stride[axis];
    }
    return (char *)view->data + offset * stn_type_bytes(view->type);
}

// Adds `mark` to each byte of the view, and returns all the marks that were there.
static int mark_bytes(const stn_field *view, char mark) {
    int met = 0;
    for (int64_t element = 0; element < stn_element_count(view); element++) {
        for (int byte = 0; byte < stn_type_bytes(view->type); byte++) {
            met |= address_of(view, element)[byte];
            address_of(view, element)[byte] |= mark;
        }
    }
    return met;
}

START_TEST(overlap_is_exact) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int wrong = 0, overlapping = 0;
    for (int round = 0; round < ROUNDS; round++) {
        char memory[MEMORY_BYTES] = {0};
        stn_field a = random_view(random, memory), b = random_view(random, memory);
        wrong += stn_view_overlaps_itself(&a) != (mark_bytes(&a, 1) != 0);
        bool shares = mark_bytes(&b, 2) & 1;
        wrong += stn_views_overlap(&a, &b) != shares;
        overlapping += shares;
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert(overlapping > ROUNDS / 10 && overlapping < ROUNDS * 9 / 10);
}

START_TEST(long_interleaved_views_are_told_apart) {
    const int64_t n = INT64_C(1) << 32;
    float memory[8];
    stn_field even = {memory, NULL, STN_F32, 1, {n}, {2}};
    stn_field every_fourth_odd = {memory + 1, NULL, STN_F32, 1, {n / 2}, {4}};
    stn_field every_third = {memory + 1, NULL, STN_F32, 1, {n / 2}, {3}};
    ck_assert(!stn_views_overlap(&even, &every_fourth_odd));
    ck_assert(stn_views_overlap(&even, &every_third));

    stn_field left = {memory, NULL, STN_F32, 2, {n, 4}, {8, 1}};
    stn_field right = {memory + 4, NULL, STN_F32, 2, {n, 4}, {8, 1}};
    ck_assert(!stn_views_overlap(&left, &right));
}

START_TEST(fetches_any_layout) {
    g_autoptr(stn_context) context = stn_context_new(&empty_module);
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    char memory[MEMORY_BYTES], packed[MEMORY_BYTES];
    for (int byte = 0; byte < MEMORY_BYTES; byte++)
        memory[byte] = (char)g_rand_int(random);
    int wrong = 0;
    for (int round = 0; round < ROUNDS; round++) {
        stn_field outer = random_view(random, memory), inner = outer;
        inner.data = packed;
        int64_t count = stn_make_dense(&inner);
        stn_transfer(context, STN_FETCH, &inner, &outer, NULL);
        for (int64_t e = 0; e < count; e++)
            wrong +=
                !!memcmp(address_of(&inner, e), address_of(&outer, e), stn_type_bytes(inner.type));
    }
    ck_assert_int_eq(wrong, 0);
}

START_TEST(threads_share_large_copies) {
    enum { ROWS = 701, COLUMNS = 523, COUNT = ROWS * COLUMNS };
    const int64_t strides[][2] = {{COLUMNS, 1}, {1, ROWS}};
    g_autoptr(stn_context) context = stn_context_new(&empty_module);
    assert_ok(context, stn_context_set_threads(context, 3));
    assert_ok(context, stn_start_work(context));
    g_autofree int32_t *from = g_new(int32_t, COUNT), *to = g_new0(int32_t, COUNT);
    for (int e = 0; e < COUNT; e++)
        from[e] = e + 1;
    stn_field inner = {from, NULL, STN_I32, 2, {ROWS, COLUMNS}, {COLUMNS, 1}};
    stn_field outer = {to, NULL, STN_I32, 2, {ROWS, COLUMNS}, {strides[_i][0], strides[_i][1]}};
    stn_transfer(context, STN_DELIVER, &inner, &outer, NULL);
    int wrong = 0;
    for (int e = 0; e < COUNT; e++)
        wrong += *(int32_t *)address_of(&outer, e) != e + 1;
    ck_assert_int_eq(wrong, 0);
    ck_assert_int_eq(stn_context_counts(context)->moved_bytes, 2 * sizeof(int32_t[COUNT]));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, overlap_is_exact);
    tcase_add_test(tests, long_interleaved_views_are_told_apart);
    tcase_add_test(tests, fetches_any_layout);
    tcase_add_loop_test(tests, threads_share_large_copies, 0, 2);
}
