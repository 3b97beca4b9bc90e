#include "targets/driver/text_reader.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "lang/encoding.h"
#include "targets/driver/fault.h"
#include "targets/driver/number.h"

enum { MAX_LINE_BYTES = 1 << 20, MAX_SHOWN_BYTES = 40 };

static const char blanks[] = " \t\f\v";

bool text_reader_init(TextReader *reader, FILE *file, const char *path, GError **error) {
    *reader = (TextReader){file, path, g_string_new(NULL), .error = error};
    char start[4];
    size_t length = fread(start, 1, sizeof start, file);
    const char *encoding = foreign_encoding(start, length);
    if (encoding)
        return data_fault(error, "%s: expected ASCII or UTF-8 text, but this is %s", path,
                          encoding);
    return fseek(file, (long)byte_order_mark_length(start, length), SEEK_SET) == 0 ||
           file_fault(error, "read", path);
}

void text_reader_clear(TextReader *reader) {
    g_string_free(reader->text, true);
}

static int next_character(FILE *file) {
    int c = getc_unlocked(file);
    if (c != '\r')
        return c;
    c = getc_unlocked(file);
    if (c != '\n')
        ungetc(c, file);
    return '\n';
}

static bool read_line(TextReader *reader) {
    GString *text = g_string_truncate(reader->text, 0);
    int c = next_character(reader->file);
    reader->line += c != EOF;
    for (; c != EOF && c != '\n'; c = next_character(reader->file)) {
        if (c == '\0')
            return text_fault(reader, "the file has a NUL byte, so it is not text");
        if (text->len == MAX_LINE_BYTES)
            return text_fault(reader, "the line is longer than %d MB", MAX_LINE_BYTES >> 20);
        g_string_append_c(text, (char)c);
    }
    if (c == EOF && ferror(reader->file))
        return text_fault(reader, "%s", g_strerror(errno));
    return c != EOF || text->len > 0;
}

bool text_next_line(TextReader *reader, char comment) {
    while (read_line(reader)) {
        reader->cursor = reader->text->str + strspn(reader->text->str, blanks);
        if (*reader->cursor && *reader->cursor != comment)
            return true;
    }
    return false;
}

const char *text_next_word(TextReader *reader) {
    char *word = reader->cursor + strspn(reader->cursor, blanks);
    reader->cursor = word + strcspn(word, blanks);
    if (*reader->cursor)
        *reader->cursor++ = '\0';
    return *word ? word : NULL;
}

bool text_fault(TextReader *reader, const char *format, ...) {
    if (reader->has_failed)
        return false;
    reader->has_failed = true;
    va_list values;
    va_start(values, format);
    g_autofree char *cause = g_strdup_vprintf(format, values);
    va_end(values);
    return data_fault(reader->error, "%s:%" PRId64 ": %s", reader->path, MAX(reader->line, 1),
                      cause);
}

bool text_expected(TextReader *reader, const char *what, const char *found) {
    if (!found)
        return text_fault(reader, "expected %s, but the line ends", what);
    g_autofree char *shown = g_utf8_make_valid(found, MIN(strlen(found), MAX_SHOWN_BYTES));
    for (char *at = shown; *at; at++)
        if (g_ascii_iscntrl(*at)) // a terminal would obey it
            *at = '?';
    return text_fault(reader, "expected %s, but found '%s'%s", what, shown, number_hint(found));
}
