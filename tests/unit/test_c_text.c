#include "targets/bindings/c_text.h"
#include "targets/bindings/template.h"
#include "tests/unit/unit.h"

typedef struct {
    const char *given, *expected;
} Case;

static void check_appended(void (*append)(GString *out, const char *text), const Case *cases,
                           size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        append(out, cases[i].given);
        ck_assert_str_eq(out->str, cases[i].expected);
    }
}

START_TEST(a_string_keeps_its_bytes) {
    static const Case cases[] = {
        {"", "\"\""},
        {"say \"%n\"\\", "\"say \\\"%n\\\"\\\\\""},
        {"a\nb\t1", "\"a\\nb\\0111\""},
        {"é1", "\"\\303\\2511\""},
        {"?\?\?/", "\"?\\?\\?/\""},
    };
    check_appended(c_append_string, cases, G_N_ELEMENTS(cases));
}

START_TEST(a_comment_stays_on_its_line) {
    static const Case cases[] = {
        {"Δt */ ok", "Δt */ ok"},           {"one\ntwo\rthree\u2028four", "one two three four"},
        {"ends in \\", "ends in \\ ."},     {"ends in \\ \t", "ends in \\ ."},
        {"ends in ?\?/", "ends in ?\?/ ."}, {"not \xff text", "not \uFFFD text"},
    };
    check_appended(c_append_comment, cases, G_N_ELEMENTS(cases));
}

START_TEST(an_identifier_is_spelt_in_ascii) {
    static const Case cases[] = {
        {"u_2", "u_2"},    {"α", "alpha"},
        {"Δt", "Delta_t"}, {"ρ_ω", "rho_omega"},
        {"dφ", "d_phi"},   {"µ", "mu"},
        {"x₁", "x1"},      {"température", "temperature"},
        {"温", "u6E29"},   {"2d heat-é", "n2d_heat_e"},
        {"", "n"},         {"\xff", "n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *identifier = c_identifier(cases[i].given);
        ck_assert_str_eq(identifier, cases[i].expected);
    }
}

START_TEST(a_template_does_not_search_its_values) {
    g_autoptr(GString) out = g_string_new(NULL);
    template_expand(out, "@A@@B@ %s @A@", "A", "@B@", "B", "b", NULL);
    ck_assert_str_eq(out->str, "@B@b %s @B@");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_string_keeps_its_bytes);
    tcase_add_test(tests, a_comment_stays_on_its_line);
    tcase_add_test(tests, an_identifier_is_spelt_in_ascii);
    tcase_add_test(tests, a_template_does_not_search_its_values);
}
