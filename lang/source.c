#include "lang/source.h"

#include "lang/encoding.h"

#include <errno.h>
#include <stdio.h>

Source *source_new(Arena *arena, const char *path, const char *bytes, size_t length) {
    size_t start = byte_order_mark_length(bytes, length);
    char *text = NEW_ARRAY(arena, char, MIN(length, MAX_SOURCE_BYTES + 1) + 1);
    Source *source = NEW(arena, Source, .path = arena_printf(arena, "%s", path), .text = text);
    PUSH(arena, source->line_starts, 0);
    for (size_t at = start; at < length && source->length <= MAX_SOURCE_BYTES; at++) {
        bool ends_line = bytes[at] == '\n' || bytes[at] == '\r';
        if (bytes[at] == '\r' && at + 1 < length && bytes[at + 1] == '\n')
            at++;
        text[source->length++] = ends_line ? (char)'\n' : bytes[at];
        if (ends_line)
            PUSH(arena, source->line_starts, source->length);
    }
    return source;
}

Source *source_read(Arena *arena, const char *path, GError **error) {
    // Enough to pass the limit even if all of it is two-byte line ends.
    const size_t most = 2 * ((size_t)MAX_SOURCE_BYTES + 4);
    g_autofree char *bytes = g_malloc(most);
    FILE *file = fopen(path, "rb");
    size_t length = file ? fread(bytes, 1, most, file) : 0;
    int fault = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (fault == 0)
        return source_new(arena, path, bytes, length);
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(fault), "cannot read '%s': %s", path,
                g_strerror(fault));
    return NULL;
}

const char *source_fault(Arena *arena, const Source *source, Span *place) {
    const char *end = NULL;
    bool is_text = g_utf8_validate(source->text, source->length, &end);
    const char *encoding = foreign_encoding(source->text, (size_t)source->length);
    *place = (Span){source, 0, 0};
    if (encoding)
        return arena_printf(arena, "the file looks like %s, not UTF-8 text", encoding);
    if (source->length > MAX_SOURCE_BYTES)
        return arena_printf(arena, "the file is larger than %d MB", MAX_SOURCE_BYTES >> 20);
    if (is_text)
        return NULL;
    *place = (Span){source, (int)(end - source->text), 1};
    if (*end == '\0')
        return "the file has a NUL byte, so it is not text";
    return arena_printf(arena,
                        "the byte 0x%02X is not valid UTF-8, so the file has another encoding",
                        (guchar)*end);
}

int span_line(Span span) {
    const int *starts = span.source->line_starts.items;
    int low = 0, high = span.source->line_starts.count;
    while (high - low > 1) {
        int middle = low + (high - low) / 2;
        if (starts[middle] <= span.offset)
            low = middle;
        else
            high = middle;
    }
    return low + 1;
}

int span_column(Span span) {
    int start = span.source->line_starts.items[span_line(span) - 1];
    return 1 + (int)g_utf8_strlen(span.source->text + start, span.offset - start);
}

const char *span_text(Arena *arena, Span span) {
    const char *from = span.source->text + span.offset;
    char *text = NEW_ARRAY(arena, char, span.length + 1);
    int length = 0;
    for (int at = 0; at < span.length; at++) {
        if (!g_ascii_isspace(from[at]))
            text[length++] = from[at];
        else if (at == 0 || !g_ascii_isspace(from[at - 1]))
            text[length++] = ' ';
    }
    return text;
}
