// Chooses the fused multiply-adds, once and before any body is copied. Generated code turns the C
// compiler's own choice off, so a point gets the same bits from every body, tile and thread.
#include "passes/passes.h"

static Expr *fused(const Expr *product, bool negate, Expr *addend) {
    Expr *a = product->operands[0];
    return expr_op(OP_FMA, negate ? expr_unary(OP_NEG, a) : a, product->operands[1], addend);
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
    for_each_region(passes->program, contract_region, passes);
}
