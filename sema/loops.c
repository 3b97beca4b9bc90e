#include "sema/loops.h"

#include "ir/walk.h"
#include "sema/control.h"
#include "sema/domains.h"
#include "sema/emit.h"
#include "sema/expressions.h"
#include "sema/ownership.h"
#include "sema/scope.h"
#include "sema/statements.h"
#include "sema/syntax.h"

static void emit_forall(Checker *checker, const void *subject) {
    const AstStmt *ast = subject;
    const Context outer = checker->at;
    Forall forall = begin_forall(checker);
    Variables assigned = assigned_variables(checker, ast->body, (AstBlock){0});
    EACH (variable, assigned)
        variable->shared = forall.clock;
    checker->at.loop = &(Loop){.is_forall = true};
    checker->at.in_forall = true;
    Domain domain = resolve_domain(checker, &ast->domain);
    Block body = check_inner_block(checker, ast->body);
    checker->at = outer;
    end_forall(checker, &forall, emit_loop(checker, ast->span, &domain, false, body));
}

void check_forall(Checker *checker, const AstStmt *ast) {
    within_stage(checker, ast->span, emit_forall, ast);
}

static void emit_sweep(Checker *checker, const void *subject) {
    const AstStmt *ast = subject;
    Scope outer = checker->at.scope;
    touch_assigned(checker, ast->body);
    Domain domain = resolve_domain(checker, &ast->domain);
    Loop *loop = checker->at.loop;
    if (loop && loop->broke && !loop->index)
        loop->index = domain.indices.items[0];
    Block body = check_inner_block(checker, ast->body);
    checker->at.scope = outer;
    emit_loop(checker, ast->span, &domain, true, body);
}

// A `break` in a sweep ends the stage and sets a flag, on which the `repeat` outside then ends.
static void check_sweep_that_breaks(Checker *checker, const AstStmt *ast) {
    Variable *broke = break_flag(checker, ast->span);
    Loop *outer = checker->at.loop;
    checker->at.loop = &(Loop){.broke = broke};
    within_stage(checker, ast->span, emit_sweep, ast);
    checker->at.loop = outer;
    emit_break_if(checker, ast->span, broke->current);
}

// A stage cannot call a kernel, so such a sweep runs as nested `repeat`s. This is the rest of one.
typedef struct {
    const AstStmt *ast;
    int binder;    // the next one
    Domain domain; // of the binder before it
    int index;     // the next one in that domain
    Expr *values[MAX_RANK];
} Steps;

static void step_through(Checker *checker, Steps steps);

static void take_step(Checker *checker, const void *subject, Expr *counter) {
    Steps steps = *(const Steps *)subject;
    const Range *range = &steps.domain.indices.items[steps.index]->range;
    Expr *last = expr_offset(range_count(range), -1);
    Expr *taken = range->reverse ? expr_binary(OP_SUB, last, counter) : counter;
    steps.values[steps.index++] =
        expr_binary(OP_ADD, range->from, expr_binary(OP_MUL, range->step, taken));
    step_through(checker, steps);
}

// An expression over the binder's indices, at the values that they have taken so far.
static Expr *at_step(const Steps *steps, Expr *expr) {
    return expr_substitute(expr, (Symbols){steps->domain.indices.items, steps->index},
                           steps->values);
}

// A `repeat` cannot follow a sparse line, so it runs along the whole axis and tests each point.
static void search_sparse_line(Checker *checker, Span span, Domain *domain, Symbol *index) {
    Space *space = index->range.space;
    Expr *point[MAX_RANK];
    for (int axis = 0; axis < space->rank; axis++)
        point[axis] = index->range.line[axis] ? index->range.line[axis] : expr_of(index);
    index->range.space = NULL;
    domain_add_points(checker, span, domain, space, point);
}

static void start_binder(Checker *checker, const AstStmt *ast, int binder) {
    Steps steps = {ast, binder + 1};
    domain_add_binder(checker, &steps.domain, &ast->domain.binders.items[binder]);
    EACH (index, steps.domain.indices) {
        if (index->range.space)
            search_sparse_line(checker, ast->span, &steps.domain, index);
        index->range.from = pin(checker, ast->span, "from", index->range.from);
        index->range.to = pin(checker, ast->span, "to", index->range.to);
        index->range.step = pin(checker, ast->span, "step", index->range.step);
    }
    step_through(checker, steps);
}

static void finish_binder(Checker *checker, const void *subject, Expr *counter) {
    (void)counter;
    const Steps *steps = subject;
    const AstStmt *ast = steps->ast;
    EACH (name, ast->domain.binders.items[steps->binder - 1].names)
        rebind(checker, name, scalar_value(at_step(steps, look_up(checker, name).scalar)));
    AstStmt branch = {AST_BRANCH, ast->span, .condition = ast->domain.filter, .body = ast->body};
    if (steps->binder < ast->domain.binders.count)
        start_binder(checker, ast, steps->binder);
    else if (ast->domain.filter)
        check_branch(checker, &branch);
    else
        check_block(checker, ast->body);
}

static void step_through(Checker *checker, Steps steps) {
    const Domain *domain = &steps.domain;
    if (steps.index < domain->indices.count) {
        Expr *count = range_count(&domain->indices.items[steps.index]->range);
        emit_repeat(checker, steps.ast, count, "step", take_step, &steps);
    } else if (domain->filter) {
        Expr *once_or_never = expr_convert(at_step(&steps, domain->filter), TYPE_I64);
        emit_repeat(checker, steps.ast, pin(checker, steps.ast->span, "present", once_or_never),
                    "step", finish_binder, &steps);
    } else {
        finish_binder(checker, &steps, NULL);
    }
}

void check_sweep(Checker *checker, const AstStmt *ast) {
    Scope outer = checker->at.scope;
    if (!in_stage(checker) && block_holds(ast->body, AST_INVOKE))
        start_binder(checker, ast, 0);
    else if (!in_stage(checker) && checker->at.loop && block_holds(ast->body, AST_BREAK))
        check_sweep_that_breaks(checker, ast);
    else
        within_stage(checker, ast->span, emit_sweep, ast);
    checker->at.scope = outer;
}
