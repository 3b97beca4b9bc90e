// Chooses the fused multiply-adds and reciprocals, once and before any body is copied. Generated
// code turns the C compiler's own choice off, so a point gets the same bits from every body, tile
// and thread.
#include "passes/passes.h"

#include <math.h>

static Expr *fused(const Expr *product, bool negate, Expr *addend) {
    Expr *a = product->operands[0];
    return expr_op(OP_FMA, negate ? expr_unary(OP_NEG, a) : a, product->operands[1], addend);
}

// For a divisor that is the same at all points, or is a choice between two constants; else NULL.
static Expr *reciprocal_of(Expr *divisor) {
    if (expr_is_closed(divisor)) {
        double size = expr_is_constant(divisor) ? fabs(divisor->value.f) : 1;
        return size > 0x1p-100 && size < 0x1p100
                   ? expr_binary(OP_DIV, expr_number(divisor->program, divisor->type, 1), divisor)
                   : NULL;
    }
    Contents contents = expr_contents(divisor);
    Expr *choice = NULL;
    EACH (part, contents.exprs)
        choice = part->kind == EXPR_SELECT && type_is_float(part->type) ? part : choice;
    Expr *ways[2] = {0};
    for (int way = 0; choice && !divisor->can_fail && way < 2; way++) {
        Rewriter rewriter = rewriter_new(divisor->program);
        rewriter_replace(&rewriter, choice, choice->operands[1 + way]);
        Expr *value = rewrite_expr(&rewriter, divisor);
        ways[way] = expr_is_constant(value) ? reciprocal_of(value) : NULL;
    }
    return ways[0] && ways[1] ? expr_select(choice->operands[0], ways[0], ways[1]) : NULL;
}

// Only where a step repeats it is a division worth the last bit that this may cost.
static Expr *multiply_by_reciprocal(Rewriter *rewriter, Expr *expr) {
    (void)rewriter;
    if (!expr_is_op(expr, OP_DIV) || expr->type == TYPE_WEAK || expr_is_closed(expr))
        return expr;
    Expr *reciprocal = reciprocal_of(expr->operands[1]);
    return reciprocal ? expr_binary(OP_MUL, expr->operands[0], reciprocal) : expr;
}

// A quotient that is rounded or tested for equality must stay exact where it is whole, as 49 / 49
// is.
static bool needs_exact_quotients(Arena *arena, Node *loop) {
    Contents contents = node_contents(arena, loop);
    EACH (expr, contents.exprs)
        if (expr->kind == EXPR_OP && type_is_float(expr->operands[0]->type) &&
            (expr->op == OP_EQ || expr->op == OP_NE || expr->op == OP_TRUNCATE ||
             expr->op == OP_FLOOR || expr->op == OP_CEIL || expr->op == OP_FLOOR_DIV ||
             expr->op == OP_MOD))
            return true;
    return false;
}

static void drop_divisions(Kernel *kernel, Region *region, void *data) {
    (void)data;
    Arena *arena = kernel->program->arena;
    EACH (loop, region->nodes) {
        if (loop->kind != NODE_REPEAT || needs_exact_quotients(arena, loop))
            continue;
        Rewriter rewriter = rewriter_new(kernel->program);
        rewriter.after = multiply_by_reciprocal;
        EACH (node, loop->body.nodes)
            node->statements = rewrite_block(&rewriter, node->statements);
    }
}

static Expr *contract(Rewriter *rewriter, Expr *expr) {
    bool subtracts = expr_is_op(expr, OP_SUB);
    if ((!subtracts && !expr_is_op(expr, OP_ADD)) ||
        (expr->type != TYPE_F32 && expr->type != TYPE_F64))
        return expr;
    Expr *left = expr->operands[0];
    Expr *right = expr->operands[1];
    // A difference of products stays exact where they are equal, as in a flux across a flat field.
    if (subtracts && expr_is_op(left, OP_MUL) && expr_is_op(right, OP_MUL))
        return expr;
    if (!expr_is_op(left, OP_MUL) && !expr_is_op(right, OP_MUL))
        return expr;
    ++*(int *)rewriter->data;
    return expr_is_op(right, OP_MUL)
               ? fused(right, subtracts, left)
               : fused(left, false, subtracts ? expr_unary(OP_NEG, right) : right);
}

static void contract_region(Kernel *kernel, Region *region, void *data) {
    const Passes *passes = data;
    EACH (node, region->nodes) {
        int count = 0;
        Rewriter rewriter = rewriter_new(passes->program);
        rewriter.after = contract;
        rewriter.data = &count;
        node->statements = rewrite_block(&rewriter, node->statements);
        if (count > 0)
            remark(passes->report, kernel, node->span, "%s",
                   counted(passes->arena, count, "multiply-add", "multiply-adds"));
    }
}

void pass_contract(Passes *passes) {
    for_each_region(passes->program, drop_divisions, NULL);
    for_each_region(passes->program, contract_region, passes);
}
