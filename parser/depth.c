#include "parser/depth.h"

#include "lang/ast_walk.h"
#include "parser/parser.h"

typedef struct {
    Diagnostics *diagnostics;
    bool is_refused;
} Check;

static void report_blocks_too_deep(Diagnostics *diagnostics, Span span) {
    report_error(diagnostics, span, "statements are nested more than %d levels deep",
                 MAX_BLOCK_DEPTH);
    report_help(diagnostics, "each `else if` is a level; move some parts into a kernel or a `fn`");
}

// No expression holds a statement, so a statement's depth counts only its like.
static bool check_level(AstWalk *walk, const AstExpr *expr, const Span *span) {
    Check *check = walk->data;
    if (!check->is_refused && walk->depth == (expr ? MAX_AST_DEPTH : MAX_BLOCK_DEPTH)) {
        (expr ? report_too_deep : report_blocks_too_deep)(check->diagnostics, *span);
        check->is_refused = true;
    }
    return !check->is_refused;
}

void check_depth(Diagnostics *diagnostics, const AstModule *module) {
    EACH (declaration, module->declarations)
        ast_walk_declaration(&(AstWalk){check_level, &(Check){diagnostics}}, declaration);
}

void report_too_deep(Diagnostics *diagnostics, Span span) {
    report_error(diagnostics, span, "this is nested more than %d levels deep", MAX_AST_DEPTH);
    report_help(diagnostics, "each term of a sum and each `else if` is a level; name some parts "
                             "with `let`");
}
