// Source text, and places in it.
#ifndef STNC_LANG_SOURCE_H
#define STNC_LANG_SOURCE_H

#include "lang/arena.h"

typedef struct {
    const char *path; // as the user gave it
    const char *text; // without a byte-order mark, lines ending in '\n', followed by a NUL
    int length;
    LIST(int) line_starts;
    bool is_library; // a standard module
} Source;

typedef struct {
    const Source *source;
    int offset, length; // in bytes
} Span;

// Of one file, and of a program's files together. The densest text takes 130 times as much as a
// tree.
enum { MAX_SOURCE_BYTES = 2 << 20 };

// Both keep at most one byte more than MAX_SOURCE_BYTES, which is enough for source_fault.
Source *source_new(Arena *arena, const char *path, const char *bytes, size_t length);
Source *source_read(Arena *arena, const char *path, GError **error);
// Why, and where, the source is too large or is no UTF-8 text; NULL if it is fine.
const char *source_fault(Arena *arena, const Source *source, Span *place);

// Both count from 1; a column counts characters.
int span_line(Span span);
int span_column(Span span);
// The text that the span covers, with each run of white space as one blank.
const char *span_text(Arena *arena, Span span);

#endif
