#include "sema/expressions.h"

#include "sema/calls.h"
#include "sema/choices.h"
#include "sema/emit.h"
#include "sema/fields.h"
#include "sema/operators.h"
#include "sema/reductions.h"
#include "sema/scope.h"
#include "sema/variables.h"

Value require_data(Checker *checker, Span span, Value value) {
    if (value.kind != VALUE_SCALAR && value.kind != VALUE_FIELD)
        fail(checker, span, "a scalar or field is needed here, but this is %s",
             describe_value(value));
    return value;
}

Expr *as_scalar(Checker *checker, Span span, Value value, const char *role) {
    if (value.kind != VALUE_SCALAR)
        fail(checker, span, "%s needs a scalar, but this is %s", role, describe_value(value));
    return value.scalar;
}

Expr *as_integer(Checker *checker, Span span, Value value, const char *role) {
    Expr *scalar = as_scalar(checker, span, value, role);
    if (type_is_float(scalar->type))
        fail_with_help(checker, span, "use `//` to divide integers, or cast with `i64(...)`",
                       "%s needs an integer, but this is a float", role);
    return expr_convert(scalar, TYPE_I64);
}

Expr *as_condition(Checker *checker, Span span, Value value) {
    if (value.kind == VALUE_FIELD)
        fail_with_help(
            checker, span,
            "to choose at each point write `u = ... where c` or `if c then a else b`; to "
            "ask about the whole field, `any(c)` or `all(c)`",
            "this condition must be a scalar, but it is a field");
    Expr *scalar = as_scalar(checker, span, value, "a condition");
    if (scalar->type != TYPE_BOOL)
        fail_with_help(checker, span, "compare it, as in `x != 0`",
                       "a condition needs a bool, and a number is no bool");
    return scalar;
}

Type value_type(Value value) {
    return value.field ? value.field->type : value.scalar->type;
}

static Value evaluate_name(Checker *checker, const AstExpr *ast) {
    Value value = look_up(checker, (AstName){ast->text, ast->span});
    if (value.kind == VALUE_VARIABLE)
        return snapshot_value(checker, take_snapshot(checker, value.variable), ast->span);
    return value.kind == VALUE_SNAPSHOT ? snapshot_value(checker, value.snapshot, ast->span)
                                        : value;
}

static Values evaluate_all(Checker *checker, AstExprs asts) {
    Values values = {0};
    EACH (ast, asts)
        PUSH(checker->arena, values, require_data(checker, ast->span, evaluate(checker, ast)));
    return values;
}

static Expr *read_at(Checker *checker, Span span, const void *field, Exprs indices) {
    EACH_REF (index, indices)
        *index = as_integer(checker, span, scalar_value(*index), "an index");
    return read_field(checker, field, indices.items, span);
}

static Value take_slice(Checker *checker, const AstExpr *ast, const Field *field) {
    Expr *fixed[MAX_RANK] = {0};
    for (int axis = 0; axis < field->shape.rank; axis++) {
        const AstExpr *subscript = ast->operands.items[axis];
        if (subscript->kind == AST_COLON)
            continue;
        Value index = pin_value(checker, subscript->span, evaluate(checker, subscript));
        fixed[axis] = as_integer(checker, subscript->span, index, "an index");
    }
    return field_value(slice_field(checker, field, fixed));
}

Value subscript_field(Checker *checker, const AstExpr *ast, const Field *field) {
    int rank = field->shape.rank;
    if (ast->operands.count != rank)
        fail_with_help(
            checker, ast->span, ast->operands.count < rank ? "write `:` to keep an axis" : NULL,
            "`%s` has %d %s, but %d %s given", span_text(checker->arena, ast->base->span), rank,
            rank == 1 ? "axis" : "axes", ast->operands.count,
            ast->operands.count == 1 ? "index is" : "indices are");
    EACH (subscript, ast->operands)
        if (subscript->kind == AST_COLON)
            return take_slice(checker, ast, field);
    return lift(checker, ast->span, read_at, field, evaluate_all(checker, ast->operands));
}

static Value evaluate_index(Checker *checker, const AstExpr *ast) {
    Value base = evaluate(checker, ast->base);
    if (base.kind != VALUE_FIELD)
        fail_with_help(checker, ast->base->span,
                       base.kind == VALUE_FUNCTION ? "call it first, as in `laplace(u)[j, i]`"
                                                   : NULL,
                       "only a field can be indexed, but `%s` is %s",
                       span_text(checker->arena, ast->base->span), describe_value(base));
    return subscript_field(checker, ast, base.field);
}

static Value evaluate_operator(Checker *checker, const AstExpr *ast) {
    if (ast->op == OP_AND || ast->op == OP_OR)
        return evaluate_choice(checker, ast);
    return apply_operator(checker, ast->span, ast->op, evaluate_all(checker, ast->operands));
}

static Value evaluate_call(Checker *checker, const AstExpr *ast) {
    Values results = call(checker, ast);
    if (results.count != 1)
        fail_with_help(checker, ast->span, "name them, as in `let a, b = ...`",
                       "this call gives %d values, but one is needed", results.count);
    return results.items[0];
}

static Value evaluate_by_kind(Checker *checker, const AstExpr *ast) {
    Program *program = checker->program;
    switch (ast->kind) {
    case AST_INTEGER: return scalar_value(expr_constant(program, TYPE_I64, ast->number));
    case AST_FLOAT: return scalar_value(expr_constant(program, TYPE_WEAK, ast->number));
    case AST_BOOL: return scalar_value(expr_constant(program, TYPE_BOOL, ast->number));
    case AST_NAME: return evaluate_name(checker, ast);
    case AST_OPERATOR: return evaluate_operator(checker, ast);
    case AST_IF: return evaluate_choice(checker, ast);
    case AST_CALL: return evaluate_call(checker, ast);
    case AST_REDUCTION: return evaluate_reduction(checker, ast);
    case AST_INDEX: return evaluate_index(checker, ast);
    case AST_ARRAY:
        return field_value(stack_values(checker, ast->span, evaluate_all(checker, ast->operands)));
    case AST_PAIR:
        fail_with_help(checker, ast->span, "a list is written `[a, b]`",
                       "a pair in brackets stands only for the rules at the two ends of an axis");
    default:
        fail(checker, ast->span, "a range stands only among the indices of an assignment's target");
    }
}

Value evaluate(Checker *checker, const AstExpr *ast) {
    descend(checker, ast->span);
    Value value = evaluate_by_kind(checker, ast);
    ascend(checker);
    return value;
}

Value evaluate_guarded(Checker *checker, const AstExpr *ast) {
    Block block = {0};
    Block *outer = open_block(checker, &block);
    Value value = evaluate(checker, ast);
    close_block(checker, outer);
    if (block.count > 0 && value.field)
        return field_value(field_after_block(checker, block, value.field));
    return value.scalar ? scalar_value(expr_block(block, value.scalar)) : value;
}
