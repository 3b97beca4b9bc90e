// One file: checks that it is text, runs the grammar over it, and checks the tree's depth.
#include "parser/parser.h"

#include "parser/depth.h"
#include "parser/tokens.h"

static bool check_text(Arena *arena, Diagnostics *diagnostics, const Source *source) {
    Span place;
    const char *fault = source_fault(arena, source, &place);
    if (fault == NULL)
        return true;
    report_error(diagnostics, place, "%s", fault);
    report_help(diagnostics, source->length > MAX_SOURCE_BYTES
                                 ? "pass large tables as arguments of a kernel"
                                 : "save the program as UTF-8 text");
    return false;
}

AstModule *parse_file(Arena *arena, Diagnostics *diagnostics, const Source *source) {
    int errors_before = diagnostics_error_count(diagnostics);
    if (!check_text(arena, diagnostics, source))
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
