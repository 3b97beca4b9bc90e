// Visits each expression and statement of a syntax tree, parents first.
#ifndef STNC_LANG_AST_WALK_H
#define STNC_LANG_AST_WALK_H

#include "lang/ast.h"

typedef struct AstWalk AstWalk;
struct AstWalk {
    // `expr` is NULL at a statement. Returns whether to go on into the parts.
    bool (*visit)(AstWalk *walk, const AstExpr *expr, const Span *span);
    void *data;
    int depth; // the number of expressions and statements round the present one
};

// The expression and the function may be NULL.
void ast_walk_expr(AstWalk *walk, const AstExpr *expr);
void ast_walk_function(AstWalk *walk, const AstFunction *function);
void ast_walk_declaration(AstWalk *walk, const AstDecl *declaration);

#endif
