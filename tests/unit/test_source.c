#include "lang/source.h"
#include "tests/unit/unit.h"

#include <string.h>

static Source *source_of(Arena *arena, const char *text) {
    return source_new(arena, "a.stn", text, strlen(text));
}

START_TEST(drops_the_byte_order_mark) {
    g_autoptr(Arena) arena = arena_new();
    ck_assert_str_eq(source_of(arena, "\xEF\xBB\xBFset A")->text, "set A");
}

START_TEST(makes_all_line_ends_alike) {
    g_autoptr(Arena) arena = arena_new();
    const Source *source = source_of(arena, "a\r\nb\rc\n\r\nd\r");
    ck_assert_str_eq(source->text, "a\nb\nc\n\nd\n");
    ck_assert_int_eq(source->length, 9);
    ck_assert_int_eq(source->line_starts.count, 6);
}

START_TEST(finds_lines_and_counts_columns_in_characters) {
    g_autoptr(Arena) arena = arena_new();
    const Source *source = source_of(arena, "a\n\nΔt = α\n");
    static const struct {
        int offset, line, column;
    } places[] = {{0, 1, 1}, {1, 1, 2}, {2, 2, 1}, {3, 3, 1}, {5, 3, 2}, {9, 3, 6}, {12, 4, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        Span span = {source, places[i].offset, 0};
        ck_assert_int_eq(span_line(span), places[i].line);
        ck_assert_int_eq(span_column(span), places[i].column);
    }
}

START_TEST(an_empty_source_has_one_line) {
    g_autoptr(Arena) arena = arena_new();
    Span start = {source_of(arena, ""), 0, 0};
    ck_assert_int_eq(span_line(start), 1);
    ck_assert_int_eq(span_column(start), 1);
}

START_TEST(quotes_a_span_on_one_line) {
    g_autoptr(Arena) arena = arena_new();
    ck_assert_str_eq(span_text(arena, (Span){source_of(arena, "x = a\n\t  + b;"), 4, 8}), "a + b");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, drops_the_byte_order_mark);
    tcase_add_test(tests, makes_all_line_ends_alike);
    tcase_add_test(tests, finds_lines_and_counts_columns_in_characters);
    tcase_add_test(tests, an_empty_source_has_one_line);
    tcase_add_test(tests, quotes_a_span_on_one_line);
}
