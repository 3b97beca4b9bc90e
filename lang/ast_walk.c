#include "lang/ast_walk.h"

static void walk_block(AstWalk *walk, AstBlock block);

static void walk_exprs(AstWalk *walk, AstExprs exprs) {
    EACH (expr, exprs)
        ast_walk_expr(walk, expr);
}

static void walk_arguments(AstWalk *walk, AstArguments arguments) {
    EACH (argument, arguments)
        ast_walk_expr(walk, argument.value);
}

static void walk_domain(AstWalk *walk, const AstDomain *domain) {
    EACH (binder, domain->binders) {
        ast_walk_expr(walk, binder.from);
        ast_walk_expr(walk, binder.to);
        ast_walk_expr(walk, binder.step);
    }
    ast_walk_expr(walk, domain->filter);
}

void ast_walk_expr(AstWalk *walk, const AstExpr *expr) {
    if (expr == NULL || !walk->visit(walk, expr, &expr->span))
        return;
    walk->depth++;
    ast_walk_expr(walk, expr->base);
    walk_exprs(walk, expr->operands);
    walk_arguments(walk, expr->arguments);
    walk_domain(walk, &expr->domain);
    walk->depth--;
}

void ast_walk_function(AstWalk *walk, const AstFunction *function) {
    if (function == NULL)
        return;
    EACH (parameter, function->parameters) {
        walk_exprs(walk, parameter.type.axes);
        ast_walk_expr(walk, parameter.rule);
        ast_walk_expr(walk, parameter.fallback);
    }
    walk_block(walk, function->body);
    walk_exprs(walk, function->results);
}

static void walk_statement(AstWalk *walk, const AstStmt *statement) {
    if (!walk->visit(walk, NULL, &statement->span))
        return;
    walk->depth++;
    walk_exprs(walk, statement->type.axes);
    ast_walk_expr(walk, statement->target);
    ast_walk_expr(walk, statement->value);
    ast_walk_expr(walk, statement->rule);
    ast_walk_expr(walk, statement->condition);
    ast_walk_function(walk, statement->function);
    walk_domain(walk, &statement->domain);
    walk_block(walk, statement->body);
    walk_block(walk, statement->otherwise);
    walk_exprs(walk, statement->message);
    walk->depth--;
}

static void walk_block(AstWalk *walk, AstBlock block) {
    EACH (statement, block)
        walk_statement(walk, statement);
}

void ast_walk_declaration(AstWalk *walk, const AstDecl *declaration) {
    walk_arguments(walk, declaration->axes);
    ast_walk_expr(walk, declaration->rule);
    ast_walk_expr(walk, declaration->value);
    walk_exprs(walk, declaration->point);
    walk_domain(walk, &declaration->domain);
    ast_walk_function(walk, declaration->function);
}
