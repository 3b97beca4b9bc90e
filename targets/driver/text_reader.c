#include "targets/driver/text_reader.h"

#include <inttypes.h>
#include <string.h>

#include "targets/driver/fault.h"
#include "targets/driver/number.h"

static const char byte_order_mark[] = "\xEF\xBB\xBF", blanks[] = " \t\f\v";

bool text_reader_init(TextReader *reader, FILE *file, int64_t size, const char *path,
                      GError **error) {
    *reader = (TextReader){.path = path, .text = g_try_malloc(size + 1), .error = error};
    if (!reader->text)
        return data_fault(error, "%s: there is not enough memory to read it", path);
    reader->end = reader->text + fread(reader->text, 1, size, file);
    if (ferror(file))
        return file_fault(error, "read", path);
    *reader->end = '\0';
    if (reader->text + strlen(reader->text) != reader->end)
        return data_fault(error, "%s: expected ASCII or UTF-8 text, but this is %s", path,
                          g_str_has_prefix(reader->text, "\xFF\xFE") ||
                                  g_str_has_prefix(reader->text, "\xFE\xFF")
                              ? "UTF-16"
                              : "binary or in another encoding");
    reader->next_line = reader->text;
    if (g_str_has_prefix(reader->text, byte_order_mark))
        reader->next_line += strlen(byte_order_mark);
    reader->cursor = reader->end;
    return true;
}

void text_reader_clear(TextReader *reader) {
    g_free(reader->text);
}

bool text_next_line(TextReader *reader, char comment) {
    while (reader->next_line < reader->end) {
        char *start = reader->next_line + strspn(reader->next_line, blanks);
        char *end = start + strcspn(start, "\r\n");
        reader->next_line = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
        reader->line++;
        *end = '\0';
        if (*start && *start != comment) {
            reader->cursor = start;
            return true;
        }
    }
    return false;
}

char *text_next_word(TextReader *reader) {
    char *word = reader->cursor + strspn(reader->cursor, blanks);
    reader->cursor = word + strcspn(word, blanks);
    if (*reader->cursor)
        *reader->cursor++ = '\0';
    return *word ? word : NULL;
}

bool text_fault(TextReader *reader, const char *format, ...) {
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
    g_autofree char *shown = g_utf8_make_valid(found, MIN(strlen(found), 40));
    return text_fault(reader, "expected %s, but found '%s'%s", what, shown, number_hint(found));
}
