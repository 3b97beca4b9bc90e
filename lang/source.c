#include "lang/source.h"

#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

Source *source_new(Arena *arena, const char *path, const char *bytes, size_t length) {
    size_t mark = strlen(BYTE_ORDER_MARK);
    size_t start = length >= mark && memcmp(bytes, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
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
