#include "targets/bindings/template.h"

static const char *look_up(const char *key, va_list pairs) {
    for (const char *name; (name = va_arg(pairs, const char *));) {
        const char *value = va_arg(pairs, const char *);
        if (g_str_equal(name, key))
            return value;
    }
    g_error("no value for @%s@", key);
}

void template_expand(GString *out, const char *text, ...) {
    g_auto(GStrv) pieces = g_strsplit(text, "@", -1);
    for (int i = 0; pieces[i]; i++) {
        va_list pairs;
        va_start(pairs, text);
        g_string_append(out, i % 2 ? look_up(pieces[i], pairs) : pieces[i]);
        va_end(pairs);
    }
}
