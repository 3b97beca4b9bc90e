#include "targets/bindings/c_text.h"

#include <stdbool.h>

void c_append_string(GString *out, const char *text) {
    g_string_append_c(out, '"');
    for (const char *at = text; *at; at++) {
        bool opens_trigraph = *at == '?' && at > text && at[-1] == '?';
        if (*at == '"' || *at == '\\' || opens_trigraph)
            g_string_append_printf(out, "\\%c", *at);
        else if (*at == '\n')
            g_string_append(out, "\\n");
        else if (g_ascii_isprint(*at))
            g_string_append_c(out, *at);
        else // Octal, because a hexadecimal escape would swallow the digits after it.
            g_string_append_printf(out, "\\%03o", (guchar)*at);
    }
    g_string_append_c(out, '"');
}

void c_append_comment(GString *out, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool visible = g_unichar_isgraph(character) && !g_unichar_isspace(character);
        g_string_append_unichar(line, visible ? character : ' ');
    }
    g_string_append(out, g_strchomp(line->str));
    // A final backslash, or its trigraph, would pull the next line into the comment.
    if (g_str_has_suffix(out->str, "\\") || g_str_has_suffix(out->str, "?\?/"))
        g_string_append(out, " .");
}

static const char *greek_name(gunichar letter) {
    static const char *const names[] = {
        "alpha", "beta",   "gamma",   "delta", "epsilon", "zeta",    "eta",  "theta", "iota",
        "kappa", "lambda", "mu",      "nu",    "xi",      "omicron", "pi",   "rho",   "sigma",
        "sigma", "tau",    "upsilon", "phi",   "chi",     "psi",     "omega"};
    const gunichar alpha = 0x3b1;
    gunichar index = g_unichar_tolower(letter) - alpha;
    return index < G_N_ELEMENTS(names) ? names[index] : NULL;
}

// The word that stands for a letter outside ASCII.
static char *spell_letter(gunichar letter) {
    const char *greek = greek_name(letter);
    if (!greek)
        return g_strdup_printf("u%04X", letter);
    char *word = g_strdup(greek);
    if (g_unichar_isupper(letter))
        word[0] = g_ascii_toupper(word[0]);
    return word;
}

static void separate(GString *identifier) {
    if (identifier->len > 0 && identifier->str[identifier->len - 1] != '_')
        g_string_append_c(identifier, '_');
}

char *c_identifier(const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    // Decomposition parts letters from their accents, and turns subscripts into digits.
    g_autofree char *plain = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKD);
    GString *identifier = g_string_new(NULL);
    bool word_ended = false;
    for (const char *at = plain; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_ascii_isalnum(*at) || *at == '_') {
            if (word_ended && *at != '_')
                separate(identifier);
            g_string_append_c(identifier, *at);
            word_ended = false;
        } else if (g_unichar_isalnum(character)) {
            g_autofree char *word = spell_letter(character);
            separate(identifier);
            g_string_append(identifier, word);
            word_ended = true;
        } else if (!g_unichar_ismark(character)) {
            word_ended = true;
        }
    }
    if (identifier->len == 0 || g_ascii_isdigit(identifier->str[0]))
        g_string_prepend_c(identifier, 'n');
    return g_string_free(identifier, FALSE);
}
