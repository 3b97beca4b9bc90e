#include "parser/depth.h"

#include "parser/parser.h"

typedef struct {
    int depth;
    const Span *too_deep; // the first node beyond the limit
} Walk;

static void walk_expr(Walk *walk, const AstExpr *expr);
static void walk_block(Walk *walk, AstBlock block);

static bool descend(Walk *walk, const Span *span) {
    if (walk->too_deep == NULL && walk->depth == MAX_AST_DEPTH)
        walk->too_deep = span;
    if (walk->too_deep != NULL)
        return false;
    walk->depth++;
    return true;
}

static void walk_exprs(Walk *walk, AstExprs exprs) {
    EACH (expr, exprs)
        walk_expr(walk, expr);
}

static void walk_arguments(Walk *walk, AstArguments arguments) {
    EACH (argument, arguments)
        walk_expr(walk, argument.value);
}

static void walk_domain(Walk *walk, const AstDomain *domain) {
    EACH (binder, domain->binders) {
        walk_expr(walk, binder.from);
        walk_expr(walk, binder.to);
        walk_expr(walk, binder.step);
    }
    walk_expr(walk, domain->filter);
}

static void walk_expr(Walk *walk, const AstExpr *expr) {
    if (expr == NULL || !descend(walk, &expr->span))
        return;
    walk_expr(walk, expr->base);
    walk_exprs(walk, expr->operands);
    walk_arguments(walk, expr->arguments);
    walk_domain(walk, &expr->domain);
    walk->depth--;
}

static void walk_function(Walk *walk, const AstFunction *function) {
    if (function == NULL)
        return;
    EACH (parameter, function->parameters) {
        walk_exprs(walk, parameter.type.axes);
        walk_expr(walk, parameter.rule);
        walk_expr(walk, parameter.fallback);
    }
    walk_block(walk, function->body);
    walk_exprs(walk, function->results);
}

static void walk_statement(Walk *walk, const AstStmt *statement) {
    if (!descend(walk, &statement->span))
        return;
    walk_exprs(walk, statement->type.axes);
    walk_expr(walk, statement->target);
    walk_expr(walk, statement->value);
    walk_expr(walk, statement->rule);
    walk_expr(walk, statement->condition);
    walk_function(walk, statement->function);
    walk_domain(walk, &statement->domain);
    walk_block(walk, statement->body);
    walk_block(walk, statement->otherwise);
    walk_exprs(walk, statement->message);
    walk->depth--;
}

static void walk_block(Walk *walk, AstBlock block) {
    EACH (statement, block)
        walk_statement(walk, statement);
}

void check_depth(Diagnostics *diagnostics, const AstModule *module) {
    EACH (declaration, module->declarations) {
        Walk walk = {0};
        walk_arguments(&walk, declaration->axes);
        walk_expr(&walk, declaration->rule);
        walk_expr(&walk, declaration->value);
        walk_exprs(&walk, declaration->point);
        walk_domain(&walk, &declaration->domain);
        walk_function(&walk, declaration->function);
        if (walk.too_deep != NULL)
            report_too_deep(diagnostics, *walk.too_deep);
    }
}

void report_too_deep(Diagnostics *diagnostics, Span span) {
    report_error(diagnostics, span, "this is nested more than %d levels deep", MAX_AST_DEPTH);
    report_help(diagnostics, "each term of a sum and each `else if` is a level; name some parts "
                             "with `let`");
}
