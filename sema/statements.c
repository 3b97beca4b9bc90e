#include "sema/statements.h"

#include "sema/assign.h"
#include "sema/calls.h"
#include "sema/control.h"
#include "sema/emit.h"
#include "sema/expressions.h"
#include "sema/invoke.h"
#include "sema/locals.h"
#include "sema/loops.h"
#include "sema/scope.h"
#include "sema/variables.h"

static void check_require(Checker *checker, const AstStmt *ast) {
    Expr *condition =
        as_condition(checker, ast->condition->span, evaluate(checker, ast->condition));
    Message message = {0};
    EACH (part, ast->message) {
        Expr *value =
            part->kind == AST_TEXT
                ? NULL
                : as_scalar(checker, part->span, evaluate_guarded(checker, part), "a message");
        PUSH(checker->arena, message, (MessagePart){value ? NULL : part->text, value});
    }
    if (message.count == 0)
        PUSH(checker->arena, message,
             (MessagePart){arena_printf(checker->arena, "`%s` does not hold",
                                        span_text(checker->arena, ast->condition->span))});
    // A function's check of its constant arguments must not keep its caller off the fast paths.
    if (expr_equals(condition, true))
        return;
    Span span = users_span(ast->span, checker->at.calls);
    if (in_stage(checker))
        emit_stmt(checker, (Stmt){STMT_REQUIRE, span, .value = condition, .message = message});
    else
        emit_node(checker, (Node){NODE_REQUIRE, span, condition, .message = message});
}

static void check_function(Checker *checker, const AstFunction *ast) {
    const Binding *earlier = find_local(checker, ast->name.text);
    Scope scope = capture_scope(checker, ast, NULL);
    if (earlier && earlier->value.kind == VALUE_FUNCTION)
        rebind(checker, ast->name, function_value(checker, ast, scope, earlier->value.function));
    else
        declare(checker, ast->name, function_value(checker, ast, scope, NULL));
}

static void check_statement(Checker *checker, const void *statement) {
    const AstStmt *ast = statement;
    count_operation(checker, ast->span);
    switch (ast->kind) {
    case AST_LET: check_let(checker, ast); break;
    case AST_VAR: check_var(checker, ast); break;
    case AST_STAGE:
        declare(checker, ast->function->name, field_value(stage_field(checker, ast->function)));
        break;
    case AST_FUNCTION: check_function(checker, ast->function); break;
    case AST_ASSIGN: check_assignment(checker, ast); break;
    case AST_FORALL: check_forall(checker, ast); break;
    case AST_SWEEP: check_sweep(checker, ast); break;
    case AST_REPEAT: check_repeat(checker, ast); break;
    case AST_BREAK: check_break(checker, ast); break;
    case AST_BRANCH: check_branch(checker, ast); break;
    case AST_REQUIRE: check_require(checker, ast); break;
    case AST_INVOKE: check_invocation(checker, ast->value); break;
    }
}

// Lets the rest of the block be checked without errors that only follow from this one.
static void recover_after(Checker *checker, const AstStmt *ast) {
    if (!in_stage(checker))
        drop_stage(checker);
    if (ast->function)
        rebind(checker, ast->function->name, (Value){.kind = VALUE_FAULTY});
    const AstExpr *undeclared = g_steal_pointer(&checker->undeclared);
    if (undeclared)
        rebind(checker, (AstName){undeclared->text, undeclared->span},
               (Value){.kind = VALUE_FAULTY});
    if (ast->kind == AST_LET || ast->kind == AST_VAR)
        EACH (name, ast->names)
            rebind(checker, name, (Value){.kind = VALUE_FAULTY});
}

void check_statements(Checker *checker, AstBlock block) {
    // An error inside a function abandons the kernel's statement that used it.
    bool in_kernel = checker->at.call_depth == 0 && !checker->at.calls && !checker->at.probing;
    EACH (ast, block) {
        if (!in_kernel) {
            check_statement(checker, ast);
            continue;
        }
        checker->epoch++;
        if (!attempt(checker, check_statement, ast))
            recover_after(checker, ast);
    }
}

void check_block(Checker *checker, AstBlock block) {
    Scope outer = checker->at.scope;
    check_statements(checker, block);
    checker->at.scope = outer;
}

Block check_inner_block(Checker *checker, AstBlock block) {
    Block statements = {0};
    Block *outer = open_block(checker, &statements);
    check_block(checker, block);
    close_block(checker, outer);
    return statements;
}
