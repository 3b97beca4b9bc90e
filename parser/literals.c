#include "parser/literals.h"

#include <errno.h>
#include <math.h>

AstName name_value(Span span) {
    g_autofree char *composed =
        g_utf8_normalize(span.source->text + span.offset, span.length, G_NORMALIZE_NFC);
    return (AstName){g_intern_string(composed), span};
}

static char *without_separators(Span span) {
    GString *digits = g_string_new(NULL);
    for (int at = span.offset; at < span.offset + span.length; at++)
        if (span.source->text[at] != '_')
            g_string_append_c(digits, span.source->text[at]);
    return g_string_free(digits, FALSE);
}

Number integer_value(Diagnostics *diagnostics, Span span) {
    g_autofree char *digits = without_separators(span);
    gint64 value = 0;
    if (!g_ascii_string_to_signed(digits, 10, 0, G_MAXINT64, &value, NULL)) {
        report_error(diagnostics, span, "this integer is too large for `i64`");
        report_help(diagnostics, "the largest is %" G_GINT64_FORMAT "; add `.0` to make it a float",
                    G_MAXINT64);
    }
    return (Number){.i = value};
}

Number float_value(Diagnostics *diagnostics, Span span) {
    g_autofree char *digits = without_separators(span);
    double value = g_ascii_strtod(digits, NULL);
    // A subnormal also sets ERANGE, and is a fine value.
    if (value == 0 && errno == ERANGE) {
        report_error(diagnostics, span, "this number is too small for `f64`, and would be 0");
    } else if (isinf(value)) {
        report_error(diagnostics, span, "this number is too large for `f64`");
        report_help(diagnostics, "infinity is `inf`");
    }
    return (Number){.f = value};
}

static char escaped(char c) {
    switch (c) {
    case 'n': return '\n';
    case 't': return '\t';
    default: return c;
    }
}

const char *text_value(Arena *arena, Span span) {
    char *text = NEW_ARRAY(arena, char, span.length + 1), *next = text;
    const char *at = span.source->text + span.offset, *end = at + span.length;
    while (at < end) {
        char c = *at++;
        if (c == '\\' || c == '{' || c == '}')
            c = escaped(*at++);
        *next++ = c;
    }
    return text;
}
