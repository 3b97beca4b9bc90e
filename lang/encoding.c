#include "lang/encoding.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

// In a pattern, `0` is a NUL and `a` is any other byte.
static bool starts_with(const char *bytes, size_t length, const char *pattern) {
    if (length < strlen(pattern))
        return false;
    for (; *pattern; pattern++, bytes++)
        if (*pattern == 'a' ? *bytes == '\0' : *bytes != (*pattern == '0' ? '\0' : *pattern))
            return false;
    return true;
}

size_t byte_order_mark_length(const char *bytes, size_t length) {
    static const char mark[] = "\xEF\xBB\xBF";
    return starts_with(bytes, length, mark) ? strlen(mark) : 0;
}

// A wide encoding shows in its byte-order mark or, as text is mostly ASCII, in its NULs.
const char *foreign_encoding(const char *bytes, size_t length) {
    static const struct {
        const char *start, *name;
    } signs[] = {
        {"\377\37600", "UTF-32"}, {"00\376\377", "UTF-32"}, {"a000", "UTF-32"},
        {"000a", "UTF-32"},       {"\377\376", "UTF-16"},   {"\376\377", "UTF-16"},
        {"a0a0", "UTF-16"},       {"0a0a", "UTF-16"},       {"\037\213", "gzip data"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (starts_with(bytes, length, signs[i].start))
            return signs[i].name;
    return NULL;
}
