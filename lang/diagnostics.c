#include "lang/diagnostics.h"

#include <string.h>

enum {
    MAX_ERRORS_SHOWN = 20,
    EXCERPT_WIDTH = 120, // the most characters of a line that are shown
    EXCERPT_LEAD = 40,   // how many of them come before the caret, once the line's start is cut
    TAB_WIDTH = 4,
    MAX_SUGGESTED_LENGTH = 64,
};

struct Diagnostics {
    Arena *arena;
    GString *text;
    GHashTable *reported; // the first line of each error so far
    GHashTable *warned;   // and of each warning
    bool muted;           // the latest error is not shown, so its help and notes are not either
};

static GHashTable *line_set(Arena *arena) {
    return arena_adopt(arena, g_hash_table_new(g_str_hash, g_str_equal),
                       (GDestroyNotify)g_hash_table_unref);
}

Diagnostics *diagnostics_new(Arena *arena) {
    return NEW(arena, Diagnostics, .arena = arena, .text = arena_string(arena),
               .reported = line_set(arena), .warned = line_set(arena));
}

int diagnostics_error_count(const Diagnostics *diagnostics) {
    return (int)g_hash_table_size(diagnostics->reported);
}

bool diagnostics_are_full(const Diagnostics *diagnostics) {
    return diagnostics_error_count(diagnostics) > MAX_ERRORS_SHOWN;
}

const char *diagnostics_text(const Diagnostics *diagnostics) {
    return diagnostics->text->str;
}

// One character of a line, as it is safe to print, and the terminal columns that it takes.
typedef struct {
    char text[8];
    int bytes, width;
} Glyph;

static Glyph glyph_at(const char *at, const char *end) {
    gunichar c = g_utf8_get_char_validated(at, end - at);
    if (!g_unichar_validate(c))
        return (Glyph){"\uFFFD", 1, 1};
    if (c == '\t')
        return (Glyph){"    ", 1, TAB_WIDTH};
    int bytes = g_unichar_to_utf8(c, NULL);
    if (!g_unichar_isprint(c))
        return (Glyph){"\uFFFD", bytes, 1};
    Glyph glyph = {"", bytes, g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1};
    g_unichar_to_utf8(c, glyph.text);
    return glyph;
}

static int count_glyphs(const char *at, const char *end) {
    int count = 0;
    for (; at < end; at += glyph_at(at, end).bytes)
        count++;
    return count;
}

static const char *skip_glyphs(const char *at, const char *end, int count) {
    for (; at < end && count > 0; count--)
        at += glyph_at(at, end).bytes;
    return at;
}

static int display_width(const char *at, const char *end) {
    int width = 0;
    for (; at < end; at += glyph_at(at, end).bytes)
        width += glyph_at(at, end).width;
    return width;
}

// The part of a line that is shown.
typedef struct {
    const char *start, *end;
    const char *prefix, *suffix; // "..." where the line was cut
} Excerpt;

static Excerpt excerpt_around(Span span) {
    const Source *source = span.source;
    int line = span_line(span);
    const char *start = source->text + source->line_starts.items[line - 1];
    const char *end = line < source->line_starts.count
                          ? source->text + source->line_starts.items[line] - 1
                          : source->text + source->length;
    // Even with four bytes to a character, nothing further from the caret is shown.
    const char *caret = source->text + span.offset;
    start = caret - MIN(caret - start, 8 * EXCERPT_WIDTH);
    end = caret + MIN(end - caret, 8 * EXCERPT_WIDTH);
    int before_caret = count_glyphs(start, caret);
    bool cut_start =
        before_caret > EXCERPT_WIDTH - EXCERPT_LEAD && count_glyphs(start, end) > EXCERPT_WIDTH;
    if (cut_start)
        start = skip_glyphs(start, end, before_caret - EXCERPT_LEAD);
    const char *stop = skip_glyphs(start, end, EXCERPT_WIDTH);
    return (Excerpt){start, stop, cut_start ? "..." : "", stop < end ? "..." : ""};
}

static void append_excerpt(GString *text, Span span) {
    Excerpt excerpt = excerpt_around(span);
    g_string_append_printf(text, "%5d | %s", span_line(span), excerpt.prefix);
    for (const char *at = excerpt.start; at < excerpt.end; at += glyph_at(at, excerpt.end).bytes)
        g_string_append(text, glyph_at(at, excerpt.end).text);
    g_string_append_printf(text, "%s\n", excerpt.suffix);

    const char *caret = span.source->text + span.offset;
    int margin = g_snprintf(NULL, 0, "%5d", span_line(span));
    int indent = (int)strlen(excerpt.prefix) + display_width(excerpt.start, caret);
    g_string_append_printf(text, "%*s | %*s^", margin, "", indent, "");
    for (int left = display_width(caret, MIN(caret + span.length, excerpt.end)); left > 1; left--)
        g_string_append_c(text, '~');
    g_string_append_c(text, '\n');
}

static char *headline(Arena *arena, Span span, const char *severity, const char *message) {
    if (span.source == NULL)
        return arena_printf(arena, "%s: %s\n", severity, message);
    return arena_printf(arena, "%s:%d:%d: %s: %s\n", span.source->path, span_line(span),
                        span_column(span), severity, message);
}

static void append_message(Diagnostics *diagnostics, Span span, const char *first_line) {
    if (diagnostics->muted)
        return;
    g_string_append(diagnostics->text, first_line);
    if (span.source != NULL)
        append_excerpt(diagnostics->text, span);
}

void report_error(Diagnostics *diagnostics, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(diagnostics->arena, format, arguments);
    va_end(arguments);

    char *first_line = headline(diagnostics->arena, span, "error", message);
    bool is_new = g_hash_table_add(diagnostics->reported, first_line);
    if (is_new && diagnostics_error_count(diagnostics) == MAX_ERRORS_SHOWN + 1)
        g_string_append_printf(diagnostics->text, "note: only the first %d errors are shown\n",
                               MAX_ERRORS_SHOWN);
    diagnostics->muted = !is_new || diagnostics_are_full(diagnostics);
    append_message(diagnostics, span, first_line);
}

void report_warning(Diagnostics *diagnostics, Span span, const char *format, ...) {
    diagnostics->muted = g_hash_table_size(diagnostics->warned) == MAX_ERRORS_SHOWN;
    if (diagnostics->muted)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(diagnostics->arena, format, arguments);
    va_end(arguments);

    char *first_line = headline(diagnostics->arena, span, "warning", message);
    diagnostics->muted = !g_hash_table_add(diagnostics->warned, first_line);
    append_message(diagnostics, span, first_line);
}

void report_help(Diagnostics *diagnostics, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(diagnostics->arena, format, arguments);
    va_end(arguments);
    Span nowhere = {0};
    append_message(diagnostics, nowhere, headline(diagnostics->arena, nowhere, "help", message));
}

void report_note(Diagnostics *diagnostics, Span span, const char *format, ...) {
    if (diagnostics->muted) // finding its column takes as long as its line is
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(diagnostics->arena, format, arguments);
    va_end(arguments);
    append_message(diagnostics, span, headline(diagnostics->arena, span, "note", message));
}

// A name as its characters, in lower case.
typedef struct {
    gunichar letters[MAX_SUGGESTED_LENGTH];
    int length;
} Spelling;

static Spelling spelling_of(const char *name) {
    Spelling spelling = {.length = 0};
    for (; *name != '\0' && spelling.length < MAX_SUGGESTED_LENGTH; name = g_utf8_next_char(name))
        spelling.letters[spelling.length++] = g_unichar_tolower(g_utf8_get_char(name));
    return spelling;
}

// The fewest insertions, deletions, substitutions and swaps of neighbours that turn a into b.
static int edit_distance(const Spelling *a, const Spelling *b) {
    int edits[MAX_SUGGESTED_LENGTH + 1][MAX_SUGGESTED_LENGTH + 1];
    for (int i = 0; i <= MAX(a->length, b->length); i++)
        edits[i][0] = edits[0][i] = i;
    for (int i = 1; i <= a->length; i++) {
        for (int j = 1; j <= b->length; j++) {
            const gunichar *x = &a->letters[i - 1], *y = &b->letters[j - 1];
            int best = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
            best = MIN(best, edits[i - 1][j - 1] + (*x != *y));
            if (i > 1 && j > 1 && x[0] == y[-1] && x[-1] == y[0])
                best = MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[a->length][b->length];
}

const char *closest_name(const char *name, const char *const *candidates, int count) {
    Spelling wanted = spelling_of(name);
    // One edit in three letters, so that a name of one letter only ever matches its other case.
    int fewest = (wanted.length + 1) / 3 + 1;
    const char *closest = NULL;
    for (int i = 0; i < count; i++) {
        Spelling candidate = spelling_of(candidates[i]);
        int distance = edit_distance(&wanted, &candidate);
        if (distance < fewest && strcmp(name, candidates[i]) != 0) {
            fewest = distance;
            closest = candidates[i];
        }
    }
    return closest;
}
