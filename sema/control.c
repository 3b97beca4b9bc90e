#include "sema/control.h"

#include "sema/domains.h"
#include "sema/emit.h"
#include "sema/expressions.h"
#include "sema/scope.h"
#include "sema/statements.h"
#include "sema/syntax.h"

static Exprs values_of(Checker *checker, Variables variables) {
    Exprs values = {0};
    EACH (variable, variables)
        PUSH(checker->arena, values, variable->current);
    return values;
}

// Gives each variable a fresh symbol as its value.
static Symbols renew(Checker *checker, Variables variables) {
    Symbols symbols = {0};
    EACH (variable, variables) {
        PUSH(checker->arena, symbols, variable_symbol(checker, variable));
        variable->current = expr_of(LAST(symbols));
    }
    return symbols;
}

Variable *break_flag(Checker *checker, Span span) {
    return NEW(checker->arena, Variable, .name = {"broke", span}, .type = TYPE_BOOL,
               .current = expr_bool(checker->program, false));
}

static Loop outer_loop(Checker *checker, const AstStmt *ast) {
    Loop loop = {.carried = assigned_variables(checker, ast->body, (AstBlock){0})};
    if (ast->kind == AST_SWEEP && checker->at.loop && block_holds(ast->body, AST_BREAK)) {
        loop.passed = break_flag(checker, ast->span);
        PUSH(checker->arena, loop.carried, loop.passed);
    }
    return loop;
}

void emit_repeat(Checker *checker, const AstStmt *ast, Expr *count, const char *counter_name,
                 RepeatBody *body, const void *subject) {
    Loop loop = outer_loop(checker, ast);
    Node repeat = {NODE_REPEAT, ast->span, count, .arguments = values_of(checker, loop.carried)};
    repeat.counter = index_new(counter_name, expr_integer(checker->program, 0),
                               count ? count : expr_integer(checker->program, INT64_MAX));
    repeat.counter->kind = SYMBOL_COUNTER;
    repeat.carried = renew(checker, loop.carried);
    const Context outer = checker->at;
    checker->at.region = &repeat.body;
    checker->at.loop = ast->kind == AST_REPEAT || loop.passed ? &loop : NULL;
    body(checker, subject, expr_of(repeat.counter));
    checker->at = outer;
    if (!repeat.body.breaks)
        repeat.body.results = values_of(checker, loop.carried);
    repeat.results = renew(checker, loop.carried);
    emit_node(checker, repeat);
    if (loop.passed)
        emit_break_if(checker, ast->span, loop.passed->current);
}

static void check_repeat_body(Checker *checker, const void *subject, Expr *counter) {
    const AstStmt *ast = subject;
    count_nested_loop(checker, ast->span);
    EACH (name, ast->names)
        declare(checker, name, scalar_value(counter));
    check_statements(checker, ast->body);
}

void touch_assigned(Checker *checker, AstBlock body) {
    Variables assigned = assigned_variables(checker, body, (AstBlock){0});
    EACH (variable, assigned)
        touch_variable(checker, variable);
}

static void emit_inner_repeat(Checker *checker, const AstStmt *ast, Expr *count, const char *name) {
    Domain domain = {0};
    Symbol *index = index_new(name, expr_integer(checker->program, 0),
                              count ? count : expr_integer(checker->program, INT64_MAX));
    PUSH(checker->arena, domain.indices, index);
    touch_assigned(checker, ast->body);
    const Context outer = checker->at;
    Block body = {0};
    checker->at.block = &body;
    checker->at.loop = &(Loop){.index = index};
    check_repeat_body(checker, ast, expr_of(index));
    close_block(checker, outer.block);
    checker->at = outer;
    emit_loop(checker, ast->span, &domain, true, body);
}

void check_repeat(Checker *checker, const AstStmt *ast) {
    Expr *count = NULL;
    if (ast->value)
        count =
            pin(checker, ast->span, "count",
                as_integer(checker, ast->value->span, evaluate(checker, ast->value), "`repeat`"));
    else if (!block_holds(ast->body, AST_BREAK))
        fail_with_help(checker, ast->span, "give it a count, or a `break`",
                       "this `repeat` never ends");
    const char *name = ast->names.count ? ast->names.items[0].text : "step";
    if (in_stage(checker))
        emit_inner_repeat(checker, ast, count, name);
    else
        emit_repeat(checker, ast, count, name, check_repeat_body, ast);
}

static void emit_break(Checker *checker, Span span) {
    Exprs values = values_of(checker, checker->at.loop->carried);
    if (checker->at.loop->passed)
        LAST(values) = expr_bool(checker->program, true);
    emit_node(checker, (Node){NODE_BREAK, span, .arguments = values});
    checker->at.region->breaks = true;
}

void emit_break_if(Checker *checker, Span span, Expr *condition) {
    Node branch = {NODE_BRANCH, span, condition};
    Region *outer = checker->at.region;
    checker->at.region = &branch.body;
    emit_break(checker, span);
    checker->at.region = outer;
    emit_node(checker, branch);
}

void check_break(Checker *checker, const AstStmt *ast) {
    const Loop *loop = checker->at.loop;
    if (!loop)
        fail(checker, ast->span, "this `break` is in no `repeat`");
    if (loop->is_forall)
        fail_with_help(checker, ast->span,
                       "test with `any(...)` before or after the `forall`, or use a `sweep`",
                       "a `break` cannot leave a `forall`, whose iterations all run at once");
    if (loop->broke)
        write_variable(checker, ast->span, loop->broke, NULL, OP_NONE,
                       expr_bool(checker->program, true));
    if (in_stage(checker))
        emit_stmt(checker, (Stmt){STMT_BREAK, ast->span, .cell = loop->index});
    else
        emit_break(checker, ast->span);
}

// Checks one way of a branch from the values `before`.
static void check_way(Checker *checker, Region *region, AstBlock block, Variables variables,
                      Exprs before) {
    for (int i = 0; i < variables.count; i++)
        variables.items[i]->current = before.items[i];
    Region *outer = checker->at.region;
    checker->at.region = region;
    check_block(checker, block);
    checker->at.region = outer;
    if (!region->breaks)
        region->results = values_of(checker, variables);
}

static void emit_outer_branch(Checker *checker, const AstStmt *ast, Expr *condition) {
    Variables variables = assigned_variables(checker, ast->body, ast->otherwise);
    Exprs before = values_of(checker, variables);
    Node branch = {NODE_BRANCH, ast->span, condition};
    check_way(checker, &branch.body, ast->body, variables, before);
    check_way(checker, &branch.otherwise, ast->otherwise, variables, before);
    branch.results = renew(checker, variables);
    emit_node(checker, branch);
    checker->at.region->breaks |= branch.body.breaks && branch.otherwise.breaks;
}

// The second way sees none of the first way's writes.
static void emit_inner_branch(Checker *checker, const AstStmt *ast, Expr *condition) {
    Variables variables = assigned_variables(checker, ast->body, ast->otherwise);
    int *versions = NEW_ARRAY(checker->arena, int, variables.count);
    for (int i = 0; i < variables.count; i++)
        versions[i] = variables.items[i]->version;
    bool was_guarded = checker->at.guarded;
    checker->at.guarded = true;
    Stmt branch = {STMT_IF, ast->span, .value = condition,
                   .body = check_inner_block(checker, ast->body)};
    for (int i = 0; i < variables.count; i++)
        variables.items[i]->version = versions[i];
    checker->clock++;
    branch.otherwise = check_inner_block(checker, ast->otherwise);
    checker->at.guarded = was_guarded;
    EACH (variable, variables)
        touch_variable(checker, variable);
    emit_stmt(checker, branch);
}

void check_branch(Checker *checker, const AstStmt *ast) {
    Expr *condition =
        as_condition(checker, ast->condition->span, evaluate(checker, ast->condition));
    if (in_stage(checker))
        emit_inner_branch(checker, ast, condition);
    else
        emit_outer_branch(checker, ast, condition);
}
