#include "sema/operators.h"

#include "sema/emit.h"
#include "sema/expressions.h"
#include "sema/fields.h"

#include <math.h>

enum { MAX_MULTIPLIED_POWER = 16 };

static Expr *multiply_out(Expr *base, int exponent) {
    if (exponent <= 1)
        return exponent == 1 ? base : expr_number(base->program, base->type, 1);
    Expr *root = multiply_out(base, exponent / 2);
    Expr *square = expr_binary(OP_MUL, root, root);
    return exponent % 2 ? expr_binary(OP_MUL, square, base) : square;
}

// Small whole powers become products here, so that all targets agree on their bits.
static Expr *power(Expr *base, Expr *exponent) {
    Expr *general = expr_binary(OP_POW, base, exponent);
    if (expr_is_constant(general) || !expr_is_constant(exponent))
        return general;
    double n = expr_convert(exponent, TYPE_F64)->value.f;
    if (n != rint(n) || fabs(n) > MAX_MULTIPLIED_POWER)
        return general;
    Expr *product = multiply_out(expr_convert(base, general->type), (int)fabs(n));
    return n < 0 ? expr_binary(OP_DIV, expr_number(base->program, general->type, 1), product)
                 : product;
}

static Expr *checked_divisor(Checker *checker, Span span, Expr *divisor) {
    divisor = expr_convert(divisor, TYPE_I64);
    Expr *nonzero = expr_binary(OP_NE, divisor, expr_integer(checker->program, 0));
    return expr_check(divisor, nonzero, divisor,
                      site_here(checker, (Site){.kind = SITE_DIVISOR, .span = span}));
}

static Expr *combine(Checker *checker, Span span, const void *how, Exprs operands) {
    const OpInfo *info = how;
    Op op = (Op)(info - op_info);
    EACH (operand, operands) {
        if (info->typing == TYPING_LOGIC)
            as_condition(checker, span, scalar_value(operand));
        if (info->typing == TYPING_INTEGER)
            as_integer(checker, span, scalar_value(operand),
                       arena_printf(checker->arena, "`%s`", info->name));
    }
    Expr *a = operands.items[0];
    if (info->arity == 1)
        return expr_unary(op, a);
    Expr *b = operands.items[1];
    if (op == OP_POW)
        return power(a, b);
    if ((op == OP_FLOOR_DIV || op == OP_MOD) && type_promote(a->type, b->type) == TYPE_I64)
        return expr_binary(op, a, checked_divisor(checker, span, b));
    for (int i = 1; i < operands.count; i++)
        a = expr_binary(op, a, operands.items[i]);
    return a;
}

Value apply_operator(Checker *checker, Span span, Op op, Values operands) {
    return lift(checker, span, combine, &op_info[op], operands);
}
