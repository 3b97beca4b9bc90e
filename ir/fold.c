// The constructor of operators: conversion of operands, constant folding, and a normal form for
// integers in which (j + 1) - 1 is j and an offset is the outermost term.
#include "ir/intern.h"
#include "ir/linear.h"
#include "lang/scalar_math.h"

static Expr *make(Op op, Expr *a, Expr *b, Expr *c) {
    return intern(a->program, (Expr){.kind = EXPR_OP,
                                     .type = op_result_type(op, a->type),
                                     .op = op,
                                     .count = op_info[op].arity,
                                     .operands = (Expr *[]){a, b, c}});
}

// Splits off a constant term. Returns the rest, or NULL if there is none.
static Expr *split_offset(Expr *expr, int64_t *offset) {
    *offset = expr_is_constant(expr) ? expr->value.i : 0;
    if (expr_is_op(expr, OP_ADD) && expr_is_constant(expr->operands[1])) {
        *offset = expr->operands[1]->value.i;
        return expr->operands[0];
    }
    return expr_is_constant(expr) ? NULL : expr;
}

static Expr *with_offset(Expr *rest, int64_t offset) {
    return offset == 0 ? rest : make(OP_ADD, rest, expr_integer(rest->program, offset), NULL);
}

static Expr *fold_sum(Op op, Expr *a, Expr *b) {
    int64_t first = 0;
    int64_t second = 0;
    if (op == OP_SUB && !a->can_fail && constant_difference(a, b, &first))
        return expr_integer(a->program, first);
    Expr *left = split_offset(a, &first);
    Expr *right = split_offset(b, &second);
    int64_t offset = op == OP_ADD ? stn_add(first, second) : stn_sub(first, second);
    if (left && right)
        return with_offset(make(op, left, right, NULL), offset);
    if (right && op == OP_SUB)
        return with_offset(make(OP_NEG, right, NULL, NULL), offset);
    return with_offset(left ? left : right, offset);
}

static Expr *fold_product(Expr *a, Expr *b) {
    if (expr_is_constant(b))
        return fold_product(b, a);
    if (!expr_is_constant(a) || (a->value.i == 0 && b->can_fail))
        return NULL;
    if (a->value.i == 0 || a->value.i == 1)
        return a->value.i == 0 ? a : b;
    int64_t offset = 0;
    Expr *rest = split_offset(b, &offset);
    return with_offset(make(OP_MUL, a, rest, NULL), stn_mul(a->value.i, offset));
}

// a + gap <= b
static Expr *fold_order(Expr *a, int64_t gap, Expr *b) {
    if (surely_at_most(a, gap, b))
        return expr_bool(a->program, true);
    return surely_at_most(b, 1 - gap, a) ? expr_bool(a->program, false) : NULL;
}

static Expr *fold_equality(Op op, Expr *a, Expr *b) {
    if (a == b || surely_at_most(a, 1, b) || surely_at_most(b, 1, a))
        return expr_bool(a->program, (a == b) == (op == OP_EQ));
    return NULL;
}

// Rules that may drop an operand.
static Expr *fold_by_bounds(Op op, Expr *a, Expr *b) {
    if (op_is_boundary(op) || op == OP_MOD)
        return expr_equals(expr_inside(a, b), true) ? a : NULL;
    switch (op) {
    case OP_LT: return fold_order(a, 1, b);
    case OP_LE: return fold_order(a, 0, b);
    case OP_GT: return fold_order(b, 1, a);
    case OP_GE: return fold_order(b, 0, a);
    case OP_EQ:
    case OP_NE: return fold_equality(op, a, b);
    case OP_MIN: return surely_at_most(a, 0, b) ? a : surely_at_most(b, 0, a) ? b : NULL;
    case OP_MAX: return surely_at_most(a, 0, b) ? b : surely_at_most(b, 0, a) ? a : NULL;
    default: return NULL;
    }
}

// (2 * i + 3) // 2 is i + 1, and (j + 2 * i) % 2 is j % 2.
static Expr *fold_division(Op op, Expr *a, Expr *b) {
    Linear form;
    if (!expr_is_constant(b) || b->value.i < 1 || a->can_fail || !expr_is_bounded(a) ||
        !linear_of(a, &form))
        return NULL;
    Expr *whole = expr_integer(a->program, 0);
    Expr *rest = expr_integer(a->program, form.constant);
    for (int i = 0; i < form.count; i++) {
        bool divides = form.terms[i].factor % b->value.i == 0;
        Expr *factor = expr_integer(a->program, form.terms[i].factor / (divides ? b->value.i : 1));
        Expr **sum = divides ? &whole : &rest;
        *sum = expr_binary(OP_ADD, *sum, expr_binary(OP_MUL, factor, form.terms[i].atom));
    }
    if (expr_equals(whole, 0))
        return op == OP_MOD ? fold_by_bounds(op, a, b) : NULL;
    rest = expr_binary(op, rest, b);
    return op == OP_MOD ? rest : expr_binary(OP_ADD, whole, rest);
}

static Expr *fold_integers(Op op, Expr *a, Expr *b) {
    switch (op) {
    case OP_ADD:
    case OP_SUB: return fold_sum(op, a, b);
    case OP_MUL: return fold_product(a, b);
    case OP_FLOOR_DIV: return expr_equals(b, 1) ? a : fold_division(op, a, b);
    case OP_MOD: return fold_division(op, a, b);
    case OP_FLOOR:
    case OP_CEIL:
    case OP_ROUND:
    case OP_TRUNCATE: return a;
    default: return b && !a->can_fail && !b->can_fail ? fold_by_bounds(op, a, b) : NULL;
    }
}

static bool is_one(const Expr *expr) {
    return expr_is_constant(expr) && expr->value.f == 1;
}

static Expr *fold_floats(Op op, Expr *a, Expr *b) {
    if ((op == OP_MUL || op == OP_DIV) && is_one(b))
        return a;
    return op == OP_MUL && is_one(a) ? b : NULL;
}

static Expr *fold_constants(Op op, Expr *const operands[3]) {
    Number values[3] = {0};
    for (int i = 0; i < op_info[op].arity; i++) {
        if (!expr_is_constant(operands[i]))
            return NULL;
        values[i] = operands[i]->value;
    }
    Type type = operands[0]->type;
    bool divides = op == OP_FLOOR_DIV || op == OP_MOD || op_is_boundary(op);
    if (divides && type == TYPE_I64 && values[1].i == 0)
        return NULL;
    return expr_constant(operands[0]->program, op_result_type(op, type),
                         op_evaluate(op, type, values));
}

static Type operand_type(Op op, Expr *const operands[3]) {
    if (op_info[op].typing == TYPING_LOGIC)
        return TYPE_BOOL;
    Type type = op_info[op].typing == TYPING_FLOAT ? TYPE_WEAK : TYPE_I64;
    for (int i = 0; i < op_info[op].arity; i++)
        type = type_promote(type, operands[i]->type);
    return type;
}

Expr *expr_op(Op op, Expr *a, Expr *b, Expr *c) {
    // As choices, `and` and `or` guard their right side without a rule of their own anywhere.
    if (op == OP_AND)
        return expr_select(a, b, expr_bool(a->program, false));
    if (op == OP_OR)
        return expr_select(a, expr_bool(a->program, true), b);
    Expr *operands[] = {a, b, c};
    Type type = operand_type(op, operands);
    for (int i = 0; i < op_info[op].arity; i++)
        operands[i] = expr_convert(operands[i], type);
    Expr *folded = op == OP_PLUS ? operands[0] : fold_constants(op, operands);
    if (!folded && type != TYPE_BOOL)
        folded = (type == TYPE_I64 ? fold_integers : fold_floats)(op, operands[0], operands[1]);
    return folded ? folded : make(op, operands[0], operands[1], operands[2]);
}
