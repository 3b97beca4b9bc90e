#include "targets/bindings/c_api.h"
#include "tests/unit/unit.h"

// Both lists hold names with a space between each two.
static void check_names(HostLanguage language, const char *given, const char *expected) {
    g_autoptr(Arena) arena = arena_new();
    g_auto(GStrv) names = g_strsplit(given, " ", -1);
    const char **results = NEW_ARRAY(arena, const char *, g_strv_length(names) + 1);
    NameScope *scope = name_scope_new(arena, language);
    name_scope_reserve(scope, "ctx");
    for (int i = 0; names[i]; i++)
        name_scope_request(scope, names[i], &results[i]);
    name_scope_settle(scope);
    g_autofree char *joined = g_strjoinv(" ", (char **)results);
    ck_assert_str_eq(joined, expected);
}

START_TEST(c_avoids_keywords_macros_and_the_runtime) {
    check_names(HOST_C, "int class I errno linux EOF M_PIl int64_t ctx",
                "int_ class_ I_ errno_ linux_ EOF_ M_PIl_ int64_t_ ctx_");
    check_names(HOST_C, "_Bool stn_call STN_OK", "n_Bool nstn_call nSTN_OK");
    check_names(HOST_C, "A in lambda y0 delta_t", "A in lambda y0 delta_t");
}

START_TEST(python_keeps_letters_and_compares_them_normalised) {
    check_names(HOST_PYTHON, "lambda None int Δt __x", "lambda_ None_ int Δt n__x");
    check_names(HOST_PYTHON, "\u00B5 \u03BC", "\u03BC_ \u03BC");
}

START_TEST(fortran_marks_the_later_of_two_cases) {
    check_names(HOST_FORTRAN, "t T CTX real C_int", "t T_ CTX_ real C_int_");
    check_names(HOST_FORTRAN, "α alpha Alpha", "alpha__ alpha Alpha_");
}

START_TEST(a_name_that_needs_no_change_is_never_displaced) {
    check_names(HOST_C, "α alpha int int_", "alpha_ alpha int__ int_");
    check_names(HOST_PYTHON, "lambda lambda_", "lambda__ lambda_");
}

START_TEST(long_fortran_names_are_cut_and_stay_distinct) {
    g_autofree char *stem = g_strnfill(70, 'x');
    g_autofree char *given = g_strdup_printf("%s1 %s2", stem, stem);
    g_autofree char *expected = g_strdup_printf("%.63s %.55s_1", stem, stem);
    check_names(HOST_FORTRAN, given, expected);
}

START_TEST(any_file_name_gives_a_module_name) {
    static const char *const cases[][2] = {
        {"dir.d/heat.stn", "heat"},
        {"HEAT.STN", "HEAT"},
        {"heat", "heat"},
        {"a.b.stn", "a_b"},
        {"2d heat-é.stn", "n2d_heat_e"},
        {"stn.stn", "nstn"},
        {"_x.stn", "n_x"},
        {"numpy.stn", "numpy_"},
        {"math.stn", "math_"},
        {"m.stn", "m_"},
        {"c.stn", "c_"},
        {"gomp.stn", "gomp_"},
        {"lambda.stn", "lambda_"},
        {"Shape.stn", "Shape_"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = module_name_for_path(cases[i][0]);
        ck_assert_str_eq(name, cases[i][1]);
    }
}

START_TEST(kernels_give_way_to_the_contexts_functions) {
    g_autoptr(Arena) arena = arena_new();
    const stn_space_info space = {"A", .kind = STN_SPACE_SPARSE};
    const stn_kernel_info kernels[] = {{"context_new"}, {"context_bind_A"}, {"int"}};
    const stn_module module = {"m", .space_count = 1, .kernel_count = 3, .spaces = &space,
                               .kernels = kernels};
    Exports exports = exports_in_c(arena, &module);
    ck_assert_str_eq(exports.spaces[0].bind, "m_context_bind_A");
    ck_assert_ptr_null(exports.spaces[0].update);
    ck_assert_str_eq(exports.kernels[0], "m_context_new_");
    ck_assert_str_eq(exports.kernels[1], "m_context_bind_A_");
    ck_assert_str_eq(exports.kernels[2], "m_int");
}

START_TEST(defaults_keep_every_digit_and_no_more) {
    static const struct {
        stn_type type;
        stn_scalar value;
        const char *literal;
    } cases[] = {
        {STN_F32, {.f = 0.2F}, "0.2f"},
        {STN_F32, {.f = 100}, "100.0f"},
        {STN_F64, {.f = 0.1 + 0.2}, "0.30000000000000004"},
        {STN_F64, {.f = -1e-10}, "(-1e-10)"},
        {STN_F32, {.f = 1e300}, "(__builtin_inff())"},
        {STN_I64, {.i = INT64_MIN}, "INT64_MIN"},
        {STN_BOOL, {.i = 1}, "true"},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_str_eq(c_scalar_literal(arena, cases[i].type, cases[i].value), cases[i].literal);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, c_avoids_keywords_macros_and_the_runtime);
    tcase_add_test(tests, python_keeps_letters_and_compares_them_normalised);
    tcase_add_test(tests, fortran_marks_the_later_of_two_cases);
    tcase_add_test(tests, a_name_that_needs_no_change_is_never_displaced);
    tcase_add_test(tests, long_fortran_names_are_cut_and_stay_distinct);
    tcase_add_test(tests, any_file_name_gives_a_module_name);
    tcase_add_test(tests, kernels_give_way_to_the_contexts_functions);
    tcase_add_test(tests, defaults_keep_every_digit_and_no_more);
}
