// One file: checks that it is text, runs the grammar over it, and checks the tree's depth.
#include "parser/parser.h"

#include "parser/depth.h"
#include "parser/tokens.h"

// UTF-16 starts with its own byte-order mark or, being mostly ASCII, has a NUL in every pair.
static bool looks_like_utf16(const Source *source) {
    const char *text = source->text;
    if (g_str_has_prefix(text, "\xFF\xFE") || g_str_has_prefix(text, "\xFE\xFF"))
        return true;
    return source->length >= 4 &&
           ((text[0] == '\0' && text[2] == '\0') || (text[1] == '\0' && text[3] == '\0'));
}

static bool check_text(Diagnostics *diagnostics, const Source *source) {
    if (source->length > MAX_SOURCE_BYTES) {
        report_error(diagnostics, (Span){source, 0, 0}, "the file is larger than %d MB",
                     MAX_SOURCE_BYTES >> 20);
        report_help(diagnostics, "pass large tables as arguments of a kernel");
        return false;
    }
    const char *fault = NULL;
    if (g_utf8_validate(source->text, source->length, &fault))
        return true;
    Span span = {source, (int)(fault - source->text), 1};
    if (looks_like_utf16(source))
        report_error(diagnostics, span, "the file looks like UTF-16, not UTF-8");
    else if (*fault == '\0')
        report_error(diagnostics, span, "the file has a NUL byte, so it is not text");
    else
        report_error(diagnostics, span, "the byte 0x%02X is not valid UTF-8", (guchar)*fault);
    report_help(diagnostics, "save the program as UTF-8 text");
    return false;
}

AstModule *parse_file(Arena *arena, Diagnostics *diagnostics, const Source *source) {
    int errors_before = diagnostics_error_count(diagnostics);
    if (!check_text(diagnostics, source))
        return NULL;
    Parser parser = {.arena = arena,
                     .diagnostics = diagnostics,
                     .lexer = lexer_new(arena, diagnostics, source),
                     .module = NEW(arena, AstModule, .source = source),
                     .token = {.span = {source, 0, 0}},
                     .resumed_at = -1};
    stn_parse(&parser);
    check_depth(diagnostics, parser.module);
    return diagnostics_error_count(diagnostics) == errors_before ? parser.module : NULL;
}
