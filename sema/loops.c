#include "sema/loops.h"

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
    Variable *broke = NEW(checker->arena, Variable, .name = {"broke", ast->span}, .type = TYPE_BOOL,
                          .current = expr_bool(checker->program, false));
    Loop *outer = checker->at.loop;
    checker->at.loop = &(Loop){.broke = broke};
    within_stage(checker, ast->span, emit_sweep, ast);
    checker->at.loop = outer;
    emit_break_if(checker, ast->span, broke->current);
}

// The rest of a sweep that runs as nested `repeat`s, from one of its indices on.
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

static void step_through(Checker *checker, Steps steps) {
    const AstStmt *ast = steps.ast;
    if (steps.index < steps.domain.indices.count) {
        Expr *count = range_count(&steps.domain.indices.items[steps.index]->range);
        emit_repeat(checker, ast, count, "step", take_step, &steps);
        return;
    }
    for (int i = 0; i < steps.index; i++)
        rebind(checker, ast->domain.binders.items[steps.binder - 1].names.items[i],
               scalar_value(steps.values[i]));
    if (steps.binder == ast->domain.binders.count) {
        AstStmt branch = {AST_BRANCH, ast->span, .condition = ast->domain.filter,
                          .body = ast->body};
        if (ast->domain.filter)
            check_branch(checker, &branch);
        else
            check_block(checker, ast->body);
        return;
    }
    Steps next = {ast, steps.binder + 1};
    domain_add_binder(checker, &next.domain, &ast->domain.binders.items[steps.binder]);
    EACH (index, next.domain.indices) {
        if (index->range.space || index->name == map_slot_name)
            fail_with_help(checker, ast->span,
                           "run over a range or a grid, and filter with `where`",
                           "a sweep along a map or a sparse space cannot call a kernel");
        index->range.from = pin(checker, ast->span, "from", index->range.from);
        index->range.to = pin(checker, ast->span, "to", index->range.to);
        index->range.step = pin(checker, ast->span, "step", index->range.step);
    }
    step_through(checker, next);
}

void check_sweep(Checker *checker, const AstStmt *ast) {
    bool breaks = !in_stage(checker) && checker->at.loop && block_holds(ast->body, AST_BREAK);
    if (!in_stage(checker) && block_holds(ast->body, AST_INVOKE)) {
        if (block_holds(ast->body, AST_BREAK))
            fail_with_help(checker, ast->span, "write it as a `repeat`",
                           "a sweep cannot both call a kernel and `break`");
        Scope outer = checker->at.scope;
        step_through(checker, (Steps){ast});
        checker->at.scope = outer;
    } else if (breaks) {
        check_sweep_that_breaks(checker, ast);
    } else {
        within_stage(checker, ast->span, emit_sweep, ast);
    }
}
