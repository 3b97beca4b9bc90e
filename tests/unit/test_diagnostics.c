#include "tests/unit/front_end.h"

static Span find(Input input, const char *part) {
    const char *text = input.source->text;
    return (Span){input.source, (int)(strstr(text, part) - text), (int)strlen(part)};
}

START_TEST(shows_the_line_the_help_and_the_note) {
    g_autoptr(Arena) arena = arena_new();
    Input input = input_of(arena, "let alpha = 1\nu = alhpa * u\n");
    report_error(input.diagnostics, find(input, "alhpa"), "unknown name `%s`", "alhpa");
    report_help(input.diagnostics, "did you mean `%s`?", "alpha");
    report_note(input.diagnostics, find(input, "alpha"), "declared here");
    ck_assert_str_eq(diagnostics_text(input.diagnostics), "a.stn:2:5: error: unknown name `alhpa`\n"
                                                          "    2 | u = alhpa * u\n"
                                                          "      |     ^~~~~\n"
                                                          "help: did you mean `alpha`?\n"
                                                          "a.stn:1:5: note: declared here\n"
                                                          "    1 | let alpha = 1\n"
                                                          "      |     ^~~~~\n");
    assert_error_count(input.diagnostics, 1);
}

static const struct {
    const char *text, *part, *excerpt;
} EXCERPTS[] = {
    {"\tx =\tyy", "yy", "|     x =    yy\n      |            ^~\n"},
    {"Δt = αβ", "αβ", "| Δt = αβ\n      |      ^~\n"},
    {"温度 = 温", "= 温", "| 温度 = 温\n      |      ^~~~\n"},
    {"e\u0301 = y", "y", "| e\u0301 = y\n      |     ^\n"},
    {"x = a\n + b", "a\n + b", "| x = a\n      |     ^\n"},
    {"\x1B\xFF y", "y", "| \uFFFD\uFFFD y\n      |    ^\n"},
};

START_TEST(the_caret_lines_up) {
    g_autoptr(Arena) arena = arena_new();
    Input input = input_of(arena, EXCERPTS[_i].text);
    report_error(input.diagnostics, find(input, EXCERPTS[_i].part), "here");
    assert_reported(input.diagnostics, EXCERPTS[_i].excerpt);
}

START_TEST(cuts_a_long_line_round_the_caret) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *filler = g_strnfill(5000, 'a');
    Input input = input_of(arena, arena_printf(arena, "%sXY%s", filler, filler));
    report_error(input.diagnostics, find(input, "XY"), "here");
    ck_assert_str_eq(diagnostics_text(input.diagnostics),
                     arena_printf(arena,
                                  "a.stn:1:5001: error: here\n    1 | ...%.40sXY%.78s...\n"
                                  "      | %43s^~\n",
                                  filler, filler, ""));
}

START_TEST(drops_a_repeated_error_with_its_help) {
    g_autoptr(Arena) arena = arena_new();
    Input input = input_of(arena, "x");
    report_error(input.diagnostics, find(input, "x"), "wrong");
    const char *once = arena_printf(arena, "%s", diagnostics_text(input.diagnostics));
    report_error(input.diagnostics, find(input, "x"), "wrong");
    report_help(input.diagnostics, "mend it");
    report_note(input.diagnostics, find(input, "x"), "from here");
    ck_assert_str_eq(diagnostics_text(input.diagnostics), once);
    assert_error_count(input.diagnostics, 1);
}

START_TEST(shows_twenty_errors_and_counts_all) {
    g_autoptr(Arena) arena = arena_new();
    Input input = input_of(arena, "x");
    for (int i = 1; i <= 30; i++) {
        report_error(input.diagnostics, find(input, "x"), "fault %d", i);
        report_help(input.diagnostics, "mend %d", i);
        ck_assert(diagnostics_are_full(input.diagnostics) == (i > 20));
    }
    ck_assert(g_str_has_suffix(diagnostics_text(input.diagnostics),
                               "help: mend 20\nnote: only the first 20 errors are shown\n"));
    assert_error_count(input.diagnostics, 30);
}

START_TEST(suggests_only_close_names) {
    const char *const names[] = {"alpha", "nx", "i", "laplace", "Δt"};
    int count = G_N_ELEMENTS(names);
    ck_assert_pstr_eq(closest_name("alhpa", names, count), "alpha");
    ck_assert_pstr_eq(closest_name("laplac", names, count), "laplace");
    ck_assert_pstr_eq(closest_name("Nx", names, count), "nx");
    ck_assert_pstr_eq(closest_name("δt", names, count), "Δt");
    ck_assert_ptr_null(closest_name("j", names, count));
    ck_assert_ptr_null(closest_name("gamma", names, count));
    ck_assert_ptr_null(closest_name("alpha", names, count));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, shows_the_line_the_help_and_the_note);
    tcase_add_loop_test(tests, the_caret_lines_up, 0, G_N_ELEMENTS(EXCERPTS));
    tcase_add_test(tests, cuts_a_long_line_round_the_caret);
    tcase_add_test(tests, drops_a_repeated_error_with_its_help);
    tcase_add_test(tests, shows_twenty_errors_and_counts_all);
    tcase_add_test(tests, suggests_only_close_names);
}
