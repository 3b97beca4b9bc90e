#include "targets/driver/npy_header.h"

#include <errno.h>
#include <string.h>

#include "targets/driver/fault.h"

static bool accept(const char **cursor, const char *token) {
    while (g_ascii_isspace(**cursor))
        ++*cursor;
    if (!g_str_has_prefix(*cursor, token))
        return false;
    *cursor += strlen(token);
    return true;
}

static char *accept_string(const char **cursor) {
    if (!accept(cursor, "'") && !accept(cursor, "\""))
        return NULL;
    const char *start = *cursor, *end = strchr(start, start[-1]);
    if (!end)
        return NULL;
    *cursor = end + 1;
    return g_strndup(start, end - start);
}

static bool expected(const char *what, GError **error) {
    return data_fault(error, "the header is damaged: expected %s", what);
}

static bool refuse_type(const char *descriptor, signed char kind, GError **error) {
    static const char *const names[128] = {
        ['c'] = "complex", ['f'] = "long double", ['S'] = "string",   ['U'] = "string",
        ['O'] = "object",  ['V'] = "void",        ['M'] = "datetime", ['m'] = "timedelta",
    };
    const char *name = kind > 0 ? names[(int)kind] : NULL;
    g_autofree char *shown = g_strescape(descriptor, NULL);
    return data_fault(error, "the %s type '%s' is not supported; use floats, integers or bools",
                      name ? name : "unknown", shown);
}

// The format allows all that numpy.dtype takes. C's `long` is left out, since its size varies.
static const char *sized_code(const char *spelling) {
    static const char *const types[][3] = {
        {"f2", "e", "float16"}, {"f4", "f", "float32"}, {"f8", "d", "float64"},
        {"i1", "b", "int8"},    {"i2", "h", "int16"},   {"i4", "i", "int32"},
        {"i8", "q", "int64"},   {"u1", "B", "uint8"},   {"u2", "H", "uint16"},
        {"u4", "I", "uint32"},  {"u8", "Q", "uint64"},  {"b1", "?", "bool"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        for (size_t way = 0; way < G_N_ELEMENTS(types[i]); way++)
            if (g_str_equal(spelling, types[i][way]))
                return types[i][0];
    return NULL;
}

static bool parse_type(const char **cursor, NpyHeader *header, GError **error) {
    if (accept(cursor, "["))
        return data_fault(error, "a structured type is not supported; save each member by itself");
    g_autofree char *descriptor = accept_string(cursor);
    if (!descriptor || !*descriptor)
        return expected("a type for 'descr'", error);
    header->is_swapped = descriptor[0] == (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '>' : '<');
    const char *spelling = descriptor + (strchr("<>|=", descriptor[0]) != NULL);
    const char *code = sized_code(spelling);
    if (!code)
        return refuse_type(descriptor, spelling[0], error);
    header->kind = code[0];
    header->bytes = code[1] - '0';
    return true;
}

static bool parse_order(const char **cursor, NpyHeader *header, GError **error) {
    header->is_column_major = accept(cursor, "True");
    return header->is_column_major || accept(cursor, "False") ||
           expected("True or False for 'fortran_order'", error);
}

static bool parse_shape(const char **cursor, NpyHeader *header, GError **error) {
    if (!accept(cursor, "("))
        return expected("a tuple for 'shape'", error);
    header->rank = 0;
    while (!accept(cursor, ")")) {
        if (header->rank == STN_MAX_RANK)
            return data_fault(error, "the array has more than %d axes", STN_MAX_RANK);
        char *end;
        errno = 0;
        header->shape[header->rank++] = g_ascii_strtoll(*cursor, &end, 10);
        if (!g_ascii_isdigit(**cursor) || errno)
            return expected("an extent in 'shape'", error);
        *cursor = end;
        accept(cursor, "L"); // as Python 2 wrote it
        if (!accept(cursor, ",") && **cursor != ')')
            return expected("',' or ')' in 'shape'", error);
    }
    return true;
}

static const struct {
    const char *key;
    bool (*parse)(const char **cursor, NpyHeader *header, GError **error);
} items[] = {{"descr", parse_type}, {"fortran_order", parse_order}, {"shape", parse_shape}};

static bool parse_item(const char **cursor, NpyHeader *header, bool *seen, GError **error) {
    g_autofree char *key = accept_string(cursor);
    for (size_t i = 0; key && i < G_N_ELEMENTS(items); i++) {
        if (strcmp(key, items[i].key) == 0 && accept(cursor, ":")) {
            seen[i] = true;
            return items[i].parse(cursor, header, error);
        }
    }
    return expected("'descr', 'fortran_order' or 'shape'", error);
}

bool npy_header_parse(const char *text, NpyHeader *header, GError **error) {
    bool seen[G_N_ELEMENTS(items)] = {false};
    if (!accept(&text, "{"))
        return expected("'{'", error);
    while (!accept(&text, "}")) {
        if (!parse_item(&text, header, seen, error))
            return false;
        if (!accept(&text, ",") && *text != '}')
            return expected("',' or '}'", error);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++)
        if (!seen[i])
            return data_fault(error, "the header is damaged: it lacks '%s'", items[i].key);
    return true;
}
