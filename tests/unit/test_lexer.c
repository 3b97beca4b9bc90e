#include "parser/lexer.h"
#include "parser/literals.h"
#include "tests/unit/front_end.h"

#include <float.h>

static Lexer lexer_of(Input input) {
    return lexer_new(input.arena, input.diagnostics, input.source);
}

static Span whole(Input input) {
    return (Span){input.source, 0, input.source->length};
}

// Each list of kinds ends in TOKEN_END, which is 0.
static const struct {
    const char *text;
    TokenKind kinds[10];
} STREAMS[] = {
    {"1..n", {TOKEN_INTEGER, TOKEN_UNTIL, TOKEN_NAME}},
    {"-1..=1", {TOKEN_MINUS, TOKEN_INTEGER, TOKEN_THROUGH, TOKEN_INTEGER}},
    {"a..b", {TOKEN_NAME, TOKEN_UNTIL, TOKEN_NAME}},
    {"2. .5 1e-3 2.e3 1_000", {TOKEN_FLOAT, TOKEN_FLOAT, TOKEN_FLOAT, TOKEN_FLOAT, TOKEN_INTEGER}},
    {"in inout inα _in int", {TOKEN_IN, TOKEN_INOUT, TOKEN_NAME, TOKEN_NAME, TOKEN_NAME}},
    {"let\u00A0温度", {TOKEN_LET, TOKEN_NAME}},
    {"a**b//c*=d",
     {TOKEN_NAME, TOKEN_POWER, TOKEN_NAME, TOKEN_FLOOR_DIV, TOKEN_NAME, TOKEN_MUL_ASSIGN,
      TOKEN_NAME}},
    {"min= max =", {TOKEN_MIN, TOKEN_ASSIGN, TOKEN_NAME, TOKEN_ASSIGN}},
    {"std.sparse", {TOKEN_DOTTED_NAME}},
    {"a # ^ \" \n b #", {TOKEN_NAME, TOKEN_NAME}},
    {"\"# {x}{{\" }",
     {TOKEN_QUOTE, TOKEN_TEXT, TOKEN_HOLE_START, TOKEN_NAME, TOKEN_HOLE_END, TOKEN_TEXT,
      TOKEN_QUOTE, TOKEN_RBRACE}},
};

START_TEST(splits_text_into_tokens) {
    g_autoptr(Arena) arena = arena_new();
    Input input = input_of(arena, STREAMS[_i].text);
    Lexer lexer = lexer_of(input);
    for (size_t i = 0; i < G_N_ELEMENTS(STREAMS[_i].kinds); i++)
        ck_assert_int_eq(lexer_next(&lexer).kind, STREAMS[_i].kinds[i]);
    assert_error_count(input.diagnostics, 0);
}

static const struct {
    const char *text, *report;
} FAULTS[] = {
    {"a ^ 2", "help: use `**`"},
    {"a && b", "help: use `and`"},
    {"a || b", "help: use `or`"},
    {"if !a", "help: use `not`"},
    {"a−b", "1:2: error: `−` (U+2212) is not an operator"},
    {"a ≤ b", "help: use the ASCII `<=`"},
    {"“no”", "these quotes do not make a string"},
    {"'no'", "these quotes do not make a string"},
    {"/* it's\n * old **/ a", "`/*` does not start a comment"},
    {"/* never closed", "`/*` does not start a comment"},
    {"0...n", "`...` is not a range"},
    {"2x", "`2x` is not a number"},
    {"1.0f", "`1.0f` is not a number"},
    {"1__0", "`1__0` is not a number"},
    {"1e", "`1e` is not a number"},
    {"a $", "1:3: error: unexpected character `$` (U+0024)"},
    {"x²", "1:2: error: unexpected character `²` (U+00B2)"},
    {"a\u200Bb", "1:2: error: unexpected invisible character U+200B"},
    {"\"open\nx", "1:6: error: the string is not closed"},
    {"\"open", "the string is not closed"},
    {"\"{x\"", "the string ends before its `{` is closed"},
    {"\"a}\"", "write `}}`"},
    {"\"\\q\"", "unknown escape"},
};

START_TEST(reports_a_fault_once) {
    g_autoptr(Arena) arena = arena_new();
    Input input = input_of(arena, FAULTS[_i].text);
    Lexer lexer = lexer_of(input);
    while (lexer_next(&lexer).kind != TOKEN_END)
        continue;
    assert_reported(input.diagnostics, FAULTS[_i].report);
    assert_error_count(input.diagnostics, 1);
}

START_TEST(keeps_doc_lines_for_the_next_token) {
    g_autoptr(Arena) arena = arena_new();
    Lexer lexer = lexer_of(input_of(arena, "### rule\n## One. \n##\n  ##  Two.\na ## aside\nb"));
    ck_assert_pstr_eq(lexer_doc_before(&lexer, lexer_next(&lexer).span), "One.\n\n Two.");
    ck_assert_ptr_null(lexer_doc_before(&lexer, lexer_next(&lexer).span));
}

static const struct {
    const char *text;
    double value;
} FLOATS[] = {
    {"0.1", 0.1},
    {"1_000.000_5e-1", 100.00005},
    {"3.14159265358979323846264338327950288", 3.14159265358979323846},
    {"9007199254740993.000000000000000000001", 9007199254740994.0},
    {"1.7976931348623157e308", DBL_MAX},
    {"5e-324", DBL_TRUE_MIN},
    {"0e-999", 0},
};

START_TEST(rounds_floats_correctly) {
    g_autoptr(Arena) arena = arena_new();
    Input input = input_of(arena, FLOATS[_i].text);
    ck_assert(float_value(input.diagnostics, whole(input)).f == FLOATS[_i].value);
    assert_error_count(input.diagnostics, 0);
}

START_TEST(reads_integers_as_decimal) {
    g_autoptr(Arena) arena = arena_new();
    Input largest = input_of(arena, "9_223_372_036_854_775_807"), padded = input_of(arena, "010");
    ck_assert_int_eq(integer_value(largest.diagnostics, whole(largest)).i, INT64_MAX);
    ck_assert_int_eq(integer_value(padded.diagnostics, whole(padded)).i, 10);
}

START_TEST(spellings_of_one_name_are_one_pointer) {
    g_autoptr(Arena) arena = arena_new();
    ck_assert_ptr_eq(name_value(whole(input_of(arena, "e\u0301"))).text, g_intern_string("\u00E9"));
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, splits_text_into_tokens, 0, G_N_ELEMENTS(STREAMS));
    tcase_add_loop_test(tests, reports_a_fault_once, 0, G_N_ELEMENTS(FAULTS));
    tcase_add_test(tests, keeps_doc_lines_for_the_next_token);
    tcase_add_loop_test(tests, rounds_floats_correctly, 0, G_N_ELEMENTS(FLOATS));
    tcase_add_test(tests, reads_integers_as_decimal);
    tcase_add_test(tests, spellings_of_one_name_are_one_pointer);
}
