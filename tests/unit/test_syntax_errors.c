// What the parser says about wrong programs, how it recovers, and its limits.
#include "parser/parser.h"
#include "tests/unit/front_end.h"

static Diagnostics *refusal_of_bytes(Arena *arena, const char *bytes, size_t length) {
    Diagnostics *diagnostics = diagnostics_new(arena);
    ck_assert_ptr_null(parse_file(arena, diagnostics, source_new(arena, "a.stn", bytes, length)));
    return diagnostics;
}

static Diagnostics *refusal(Arena *arena, const char *text) {
    return refusal_of_bytes(arena, text, strlen(text));
}

static const struct {
    const char *text, *report;
} FAULTS[] = {
    {"const c = 1 +\n\n", "1:14: error: expected an expression, found the end of the file"},
    {"const c = f(a b)", "1:15: error: expected an operator, `,`, `=`, `for` or `)`, found `b`"},
    {"const c = if a then b", "expected an operator or `else`"},
    {"const c = 0 < x[i] < 1", "help: write `0 < x[i] and x[i] < 1`"},
    {"const c = 0 < (a + b) < 1", "help: join two comparisons with `and`"},
    {"const c = 9223372036854775808", "too large for `i64`"},
    {"const c = 1e999", "too large for `f64`"},
    {"const c = 1e-999", "too small for `f64`"},
    {"const c = 2(a)", "to multiply, use `*`"},
    {"const c = a ? b : c", "write `if c then a else b`"},
    {"const c = u[1:n]", "part of one is `i in a..b`"},
    {"const map = 1", "`map` is a keyword"},
    {"let c = 1", "name a value with `const`"},
    {"def f(x): x", "a function is a `fn`"},
    {"// it's a comment\nset A", "a comment starts with `#`"},
    {"fn f(x) { let y = x }", "1:21: error: this block must end in `return`"},
    {"fn f(x) { return x + }", "expected an expression, found `}`"},
    {"stencil s(f)[i] { return 1, 2 }", "`s` has indices, so it returns one value"},
    {"kernel k(out: f64) { }", "`out` is a keyword"},
    {"kernel k() {\n  out = 1\n}", "`out` is a keyword"},
    {"kernel k() { x = 1 // the first step\n}", "a comment starts with `#`"},
    {"kernel k() { return 1 }", "through `out` parameters"},
    {"kernel k() { const c = 1 }", "name a value with `let`"},
    {"kernel k() { for i in 0..n { u[i] = 0 } }", "a loop is a `forall`"},
    {"kernel k() { while x < 1 { x += 1 } }", "write `repeat"},
    {"kernel k() { if e /= 0 { c = 0 } }", "to compare, use `!=`"},
    {"kernel k() { x /= 2 }", "write `x = x / y`"},
    {"kernel k() {\n  ! it's a (comment\n  x = 1\n}", "a comment starts with `#`"},
    {"kernel k(x: f64, ! metres\n  y: f64) { }", "a comment starts with `#`"},
    {"kernel k() { x = 1 !first\n}", "a comment starts with `#`"},
    {"kernel k() { if ! done { x = f(a, b) } }", "use `not`"},
    {"const c = a + &\n  b", "lines continue without a mark"},
    {"const c = a & ! more\n  & + b", "lines continue without a mark"},
    {"const c = a + \\\n  b", "lines continue without a mark"},
    {"const c = a + & b", "use `and`"},
    {"const c = a .AND. b", "use `and`"},
    {"const c = a>0.or.b", "use `or`"},
    {"const c = a.le.b", "use `<=`"},
    {"const c = .true.", "use `true`"},
    {"const c = A @ x", "sum(A[i, j] * x[j] for j"},
    {"const c = 1.0d0", "write `1.0e0`"},
    {"const c = 1D-2", "write `1e-2`"},
    {"const c = 0.5_dp", "write `0.5`"},
    {"const c = 0.000_4 + 1_800 + 1.0_8", "write `1.0`"},
    {"kernel k() { do n = 1, steps\n}", "1:14: error: `do` is not a keyword"},
    {"kernel k() { CALL step(u) }", "by its name alone"},
    {"kernel k() { repeat { exit } }", "write `break`"},
    {"kernel k() { if a then x = 1 }", "between `{` and `}`"},
    {"subroutine step(u)", "a function is a `fn`"},
    {"const c = sum(i for i in A if i > 0)", "a filter starts with `where`"},
    {"const c = where(a, b, c)", "write `if c then a else b`"},
    {"kernel k() { if x = 1 { } }", "to compare, use `==`"},
    {"kernel k() { x = 2 y \n max = 3 }", "expected an assignment"},
    {"kernel k() { var x }", "`x` needs a type or a value"},
    {"kernel k() { let x boundary clamp = u boundary mirror }", "`x` has two boundary rules"},
    {"kernel k() { let x, y: f64 = f() }", "takes no type"},
    {"kernel k() { require c else \"t = {t +}\" }", "1:38: error: expected an expression"},
    {"kernel k() {\n  x = (1 + 2\n  y = 3\n}", "2:7: note: this `(` is still open"},
    {"kernel k() {\n  repeat {\n}\nkernel m() { }", "1:12: note: this `{` is still open"},
    {"set A # caf\xE9\n", "1:12: error: the byte 0xE9 is not valid UTF-8"},
};

START_TEST(one_fault_gives_one_error) {
    g_autoptr(Arena) arena = arena_new();
    Diagnostics *diagnostics = refusal(arena, FAULTS[_i].text);
    assert_reported(diagnostics, FAULTS[_i].report);
    assert_error_count(diagnostics, 1);
}

START_TEST(one_run_finds_every_broken_construct) {
    g_autoptr(Arena) arena = arena_new();
    Diagnostics *diagnostics = refusal(arena, "grid G[n,, m]\n"
                                              "kernel a(u f64) { u = 1 }\n"
                                              "kernel b() {\n"
                                              "  x = (1 + * 2\n"
                                              "       + y[i])\n"
                                              "  repeat 2 {\n"
                                              "    y = ]\n"
                                              "  }\n"
                                              "  z = z ^ 2\n"
                                              "}\n"
                                              "set 3\n");
    const char *places[] = {":1:10:", ":2:12:", ":4:12:", ":7:9:", ":9:9:", ":11:5:"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        assert_reported(diagnostics, places[i]);
    assert_error_count(diagnostics, G_N_ELEMENTS(places));
}

START_TEST(refuses_what_is_not_utf8_text) {
    g_autoptr(Arena) arena = arena_new();
    assert_reported(refusal_of_bytes(arena, "\xFF\xFEs\0e\0t\0", 8), "UTF-16");
    assert_reported(refusal_of_bytes(arena, "\0s\0e\0t", 6), "UTF-16");
    assert_reported(refusal_of_bytes(arena, "set A\0", 6), "1:6: error: the file has a NUL byte");
}

START_TEST(refuses_a_file_beyond_the_size_limit) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *text = g_strnfill(MAX_SOURCE_BYTES + 1, ' ');
    assert_reported(refusal(arena, text), "larger than 2 MB");
    Input largest = input_of(arena, text + 1);
    ck_assert_ptr_nonnull(parse_file(arena, largest.diagnostics, largest.source));
}

START_TEST(stops_reading_once_no_more_errors_are_shown) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *text = g_strnfill(100000, '$');
    assert_error_count(refusal(arena, text), 21);
}

// `open` and `close` are repeated round `core`, once for each level.
static const struct {
    const char *head, *open, *core, *close, *tail;
    bool is_of_blocks;
} NESTINGS[] = {
    {"const c = ", "", "1", " + 1", ""},
    {"const c = ", "(-", "1", ")", ""},
    {"const c = ", "if a then b else ", "c", "", ""},
    {"const c = ", "sum(x for i in a, (j, k) in reverse 0..n by ", "1", ")", ""},
    {"kernel k() { ", "if a { } else ", "{ }", "", " }", true},
    {"kernel k() { ", "forall i in A { ", "", "}", " }", true},
};

static const char *nested(Arena *arena, int kind, int levels) {
    GString *text = g_string_append(arena_string(arena), NESTINGS[kind].head);
    for (int i = 0; i < levels; i++)
        g_string_append(text, NESTINGS[kind].open);
    g_string_append(text, NESTINGS[kind].core);
    for (int i = 0; i < levels; i++)
        g_string_append(text, NESTINGS[kind].close);
    return g_string_append(text, NESTINGS[kind].tail)->str;
}

START_TEST(nesting_is_allowed_up_to_the_limit) {
    g_autoptr(Arena) arena = arena_new();
    int most = NESTINGS[_i].is_of_blocks ? MAX_BLOCK_DEPTH : MAX_AST_DEPTH - 1;
    Input deepest = input_of(arena, nested(arena, _i, most));
    parse_file(arena, deepest.diagnostics, deepest.source);
    assert_error_count(deepest.diagnostics, 0);
    assert_reported(refusal(arena, nested(arena, _i, most + 1)), "levels deep");
    assert_reported(refusal(arena, nested(arena, _i, 10 * MAX_AST_DEPTH)), "levels deep");
}

// Recovery must end, and must say something, wherever the text is cut or a byte is lost.
START_TEST(damaged_text_is_parsed_or_refused_with_a_reason) {
    const char *program = "## Doc.\ngrid G[n = 4] boundary [(clamp, constant(0))]\n"
                          "fn f(α) {\n  let y = α // 2\n  return y, 1.5e3\n}\n"
                          "kernel k(inout u: f64[G]) {\n  repeat 2 as t {\n"
                          "    u[i in 0..=n] max= sum(u[j] for j in G where j < i)\n"
                          "    require t < 1 else \"t is {t + 1}\\n\"\n  }\n}\n";
    for (int at = 0; program[at] != '\0'; at++) {
        g_autoptr(Arena) arena = arena_new();
        const char *rests[] = {"", program + at + 1};
        for (size_t i = 0; i < G_N_ELEMENTS(rests); i++) {
            Input input = input_of(arena, arena_printf(arena, "%.*s%s", at, program, rests[i]));
            bool refused = parse_file(arena, input.diagnostics, input.source) == NULL;
            ck_assert(refused == g_str_has_prefix(diagnostics_text(input.diagnostics), "a.stn:"));
        }
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, one_fault_gives_one_error, 0, G_N_ELEMENTS(FAULTS));
    tcase_add_test(tests, one_run_finds_every_broken_construct);
    tcase_add_test(tests, refuses_what_is_not_utf8_text);
    tcase_add_test(tests, refuses_a_file_beyond_the_size_limit);
    tcase_add_test(tests, stops_reading_once_no_more_errors_are_shown);
    tcase_add_loop_test(tests, nesting_is_allowed_up_to_the_limit, 0, G_N_ELEMENTS(NESTINGS));
    tcase_add_test(tests, damaged_text_is_parsed_or_refused_with_a_reason);
}
