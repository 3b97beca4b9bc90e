// Maps, sparse spaces and derived spaces.
#include "tests/unit/mesh_module.h"

static stn_context *context;

static void set_up(void) {
    context = stn_context_new(&mesh_module);
    derivations = 0;
}

static void tear_down(void) {
    stn_context_free(context);
}

#define BIND_ENDS(...)                                                                             \
    stn_bind_map(context, ENDS,                                                                    \
                 &(stn_map){LIST(int32_t, __VA_ARGS__),                                            \
                            {LENGTH(int32_t, __VA_ARGS__) / 2, 2},                                 \
                            .index_bits = 32})

// One matrix in each format:  . 1 .
//                             . . .
//                             2 . 3
static const stn_sparse matrices[] = {
    {STN_COO,
     {3, 3},
     4,
     NULL,
     {LIST(int32_t, 2, 0, 2, 2), LIST(int32_t, 2, 1, 0, 2)},
     .values = LIST(double, 2.5, 1, 2, 0.5),
     .index_bits = 32},
    {STN_CSR,
     {3, 3},
     3,
     LIST(int64_t, 1, 2, 2, 4),
     {LIST(int64_t, 2, 3, 1)},
     .values = LIST(double, 1, 3, 2),
     .index_bits = 64,
     .base = 1},
    {STN_MASK, {3, 3}, .mask = LIST(bool, 0, 1, 0, 0, 0, 0, 1, 0, 1), LIST(double, 1, 2, 3)},
};

static void assert_holds_the_matrix(void) {
    const stn_space *a = &stn_spaces(context)[A];
    ck_assert_int_eq(a->count, 3);
    assert_values(int64_t, a->start, 0, 1, 1, 3);
    assert_values(int64_t, a->column, 1, 0, 2);
    assert_values(double, a->values.data, 1, 2, 3);
    assert_ok(context, stn_index_columns(context, A));
    assert_values(int64_t, a->column_start, 0, 1, 2, 3);
    assert_values(int64_t, a->column_row, 2, 0, 2);
    assert_values(int64_t, a->column_position, 1, 0, 2);
}

START_TEST(all_formats_give_one_space) {
    assert_ok(context, stn_bind_sparse(context, A, &matrices[_i]));
    assert_holds_the_matrix();
}

START_TEST(arrays_list_points_as_first_given) {
    assert_ok(context, stn_bind_sparse(context, A, &matrices[0]));
    int64_t count, points[6];
    assert_ok(context, stn_count_points(context, A, &count));
    ck_assert_int_eq(count, 3);
    assert_ok(context, stn_list_points(context, A, points, 1));
    assert_values(int64_t, points, 3, 3, 1, 2, 3, 1);

    double l[] = {30, 10, 20}, first;
    assert_ok(context, CALL(context, SCALE, {l, SHAPE(3)}, {NULL}, {&first}));
    ck_assert(first == 10);
    assert_values(double, l, 33, 11, 22);
    assert_refused(context, CALL(context, SCALE, {l, SHAPE(2)}, {NULL}, {&first}),
                   "expected 3 for axis 0: that is the number of points of 'A'");
}

START_TEST(updates_follow_the_order_of_the_bind) {
    const double values[] = {1, -0.0, 3, 4};
    assert_fails(context, stn_update_values(context, A, values, 4), STN_ERROR_UNBOUND, "'A'");
    assert_ok(context, stn_bind_sparse(context, A, &matrices[0]));
    assert_refused(context, stn_update_values(context, A, values, 3), "bound with 4 entries");
    assert_ok(context, stn_update_values(context, A, values, 4));
    assert_values(double, stn_spaces(context)[A].values.data, -0.0, 3, 5);
}

START_TEST(binds_higher_ranks) {
    stn_sparse cloud = {
        STN_COO,         {2, 3, 4}, 3, NULL, {SHAPE(1, 0, 1), SHAPE(2, 1, 2), SHAPE(3, 0, 1)},
        .index_bits = 64};
    assert_ok(context, stn_bind_sparse(context, CLOUD, &cloud));
    assert_values(int64_t, stn_spaces(context)[CLOUD].start, 0, 0, 1, 1, 1, 1, 3);
    assert_values(int64_t, stn_spaces(context)[CLOUD].column, 0, 1, 3);
    int64_t points[9];
    assert_ok(context, stn_list_points(context, CLOUD, points, 0));
    assert_values(int64_t, points, 1, 2, 3, 0, 1, 0, 1, 2, 1);
}

static const struct {
    stn_sparse sparse;
    const char *message;
} bad_matrices[] = {
    {{STN_COO, {3, 3}, 2, NULL, {SHAPE(0, 1), SHAPE(0, 3)}, .index_bits = 64},
     "entry 1 of 'A' has column 3, but expected 0 to 2"},
    {{STN_COO, {3, 3}, 1, NULL, {SHAPE(0), SHAPE(1)}, .index_bits = 64, .base = 1},
     "entry 1 of 'A' has row 0, but expected 1 to 3"},
    {{STN_COO, {0, 0}, 1, NULL, {SHAPE(0), SHAPE(0)}, .index_bits = 64}, "that axis is empty"},
    {{STN_COO, {3, 3}, 1, NULL, {SHAPE(0), SHAPE(1)}, .index_bits = 64}, "values of 'A' are NULL"},
    {{STN_COO, {3, 3}, 1, NULL, {SHAPE(0)}, .index_bits = 64}, "index of 'A' is NULL"},
    {{STN_COO, {3, 3}, -1, .index_bits = 64}, "-1 entries"},
    {{STN_COO, {3, 3}}, "index_bits"},
    {{STN_COO, {3, 4}, .index_bits = 64}, "expected 3 for axis 1"},
    {{STN_COO, {-3, -3}, .index_bits = 64}, "negative"},
    {{STN_CSR, {3, 3}, 2, SHAPE(0, 2, 1, 2), {SHAPE(0, 1)}, .index_bits = 64}, "start[2] of 'A'"},
    {{STN_CSR, {3, 3}, 2, SHAPE(0, 1, 1, 1), {SHAPE(0, 1)}, .index_bits = 64}, "start[3] of 'A'"},
    {{STN_CSR, {3, 3}, 2, SHAPE(1, 1, 1, 2), {SHAPE(0, 1)}, .index_bits = 64}, "start[0] of 'A'"},
    {{STN_MASK, {3, 3}}, "mask of 'A' is NULL"},
    {{7, {3, 3}}, "format"},
};

START_TEST(a_refused_bind_keeps_the_earlier_one) {
    assert_ok(context, stn_bind_sparse(context, A, &matrices[0]));
    assert_refused(context, stn_bind_sparse(context, A, &bad_matrices[_i].sparse),
                   bad_matrices[_i].message);
    assert_holds_the_matrix();
}

START_TEST(copies_maps_from_any_layout) {
    stn_map ends = {SHAPE(1, 2, 3, 4, 5, 6), {3, 2}, {1, 3}, .index_bits = 64, .base = 1};
    assert_ok(context, stn_bind_map(context, ENDS, &ends));
    assert_values(int64_t, stn_spaces(context)[ENDS].values.data, 0, 3, 1, 4, 2, 5);
    stn_map next = {SHAPE(2, 3, 0), {3}, .index_bits = 64, .base = 1};
    assert_ok(context, stn_bind_map(context, NEXT, &next));
    assert_values(int64_t, stn_spaces(context)[NEXT].values.data, 1, 2, -1);
}

START_TEST(checks_the_entries_of_maps) {
    assert_ok(context, BIND_ENDS(0, 1));
    assert_refused(context, BIND_ENDS(0, 1, -1, 2), "ends[1, 0] is -1");
    assert_refused(context, stn_bind_map(context, NEXT, &(stn_map){SHAPE(0, -2), {2}, {0}, 64}),
                   "next[1] is -2");
    assert_refused(context, stn_bind_map(context, NEXT, &(stn_map){SHAPE(2, 0), {2}, {0}, 64}),
                   "next[0] is 2, which is past the end of Edges, with Edges = 2 from 'next'");
    assert_ok(context, stn_context_set_size(context, "Nodes", 3));
    assert_refused(context, BIND_ENDS(0, 3), "ends[0, 1] is 3");
    assert_values(int64_t, stn_spaces(context)[ENDS].values.data, 0, 1);
}

START_TEST(a_target_is_sized_at_the_call) {
    int32_t degree[5];
    int64_t links, shapes[2 * STN_MAX_RANK];
    assert_fails(context, CALL(context, DEGREES, {degree, SHAPE(5)}, {&links}), STN_ERROR_UNBOUND,
                 "the map 'ends' is not bound");
    assert_ok(context, BIND_ENDS(3, 0, 0, 1, 3, 0, 3, 2));
    assert_ok(context, stn_find_shapes(context, DEGREES, (stn_host_argument[2]){0}, shapes));
    ck_assert_int_eq(shapes[0], 4);
    assert_ok(context, CALL(context, DEGREES, {degree, SHAPE(5)}, {&links}));
    assert_values(int32_t, degree, 1, 0, 0, 2, 0);
    assert_refused(context, CALL(context, DEGREES, {degree, SHAPE(3)}, {&links}),
                   "ends[0, 0] is 3, which is past the end of Nodes, with Nodes = 3 from 'degree'");
}

START_TEST(derives_again_only_after_a_change) {
    int32_t degree[4];
    int64_t links, points[4];
    assert_ok(context, BIND_ENDS(2, 0, 0, 1, 2, 0));
    assert_ok(context, stn_list_points(context, LINKS, points, 0));
    assert_values(int64_t, points, 0, 1, 2, 0);
    assert_ok(context,
              stn_bind_sparse(context, CLOUD, &(stn_sparse){STN_COO, {2, 3, 4}, .index_bits = 32}));
    assert_ok(context, CALL(context, DEGREES, {degree, SHAPE(3)}, {&links}));
    ck_assert_int_eq(derivations, 1);

    assert_ok(context, CALL(context, DEGREES, {degree, SHAPE(4)}, {&links}));
    assert_ok(context, stn_count_points(context, LINKS, &links));
    ck_assert_int_eq(derivations, 2);

    assert_ok(context, BIND_ENDS(2, 0, 0, 1, 3, 3));
    assert_ok(context, CALL(context, DEGREES, {degree, SHAPE(4)}, {&links}));
    ck_assert_int_eq(links, 3);
    assert_refused(context, stn_bind_sparse(context, LINKS, &matrices[0]), "derived");
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, all_formats_give_one_space, 0, G_N_ELEMENTS(matrices));
    tcase_add_test(tests, arrays_list_points_as_first_given);
    tcase_add_test(tests, updates_follow_the_order_of_the_bind);
    tcase_add_test(tests, binds_higher_ranks);
    tcase_add_loop_test(tests, a_refused_bind_keeps_the_earlier_one, 0, G_N_ELEMENTS(bad_matrices));
    tcase_add_test(tests, copies_maps_from_any_layout);
    tcase_add_test(tests, checks_the_entries_of_maps);
    tcase_add_test(tests, a_target_is_sized_at_the_call);
    tcase_add_test(tests, derives_again_only_after_a_change);
}
