#include "sema/syntax.h"

#include "lang/ast_walk.h"
#include "sema/scope.h"

typedef struct {
    const char *name;
    int count;
} Mentions;

static bool count_mention(AstWalk *walk, const AstExpr *expr, G_GNUC_UNUSED const Span *span) {
    Mentions *mentions = walk->data;
    mentions->count += expr->kind == AST_NAME && expr->text == mentions->name;
    return true;
}

int count_mentions(const AstExpr *ast, const char *name) {
    Mentions mentions = {name};
    ast_walk_expr(&(AstWalk){count_mention, &mentions}, ast);
    return mentions.count;
}

const AstExpr *root_name(const AstExpr *ast) {
    if (ast->kind == AST_INDEX)
        ast = ast->base;
    return ast->kind == AST_NAME ? ast : NULL;
}

static void add_variable(Checker *checker, Variables *variables, const AstExpr *target) {
    const AstExpr *name = root_name(target);
    Variable *variable = name ? find_variable(checker, name->text) : NULL;
    EACH (known, *variables)
        if (known == variable)
            return;
    if (variable)
        PUSH(checker->arena, *variables, variable);
}

static void add_assigned(Checker *checker, Variables *variables, AstBlock block) {
    EACH (stmt, block) {
        if (stmt->kind == AST_ASSIGN)
            add_variable(checker, variables, stmt->target);
        if (stmt->kind == AST_INVOKE)
            EACH (argument, stmt->value->arguments)
                add_variable(checker, variables, argument.value);
        add_assigned(checker, variables, stmt->body);
        add_assigned(checker, variables, stmt->otherwise);
    }
}

Variables assigned_variables(Checker *checker, AstBlock body, AstBlock otherwise) {
    Variables variables = {0};
    add_assigned(checker, &variables, body);
    add_assigned(checker, &variables, otherwise);
    return variables;
}

bool block_holds(AstBlock block, AstStmtKind kind) {
    EACH (stmt, block) {
        bool catches = kind == AST_BREAK && (stmt->kind == AST_REPEAT || stmt->kind == AST_FORALL);
        if (stmt->kind == kind ||
            (!catches && (block_holds(stmt->body, kind) || block_holds(stmt->otherwise, kind))))
            return true;
    }
    return false;
}
