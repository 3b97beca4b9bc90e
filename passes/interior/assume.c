#include "passes/interior/assume.h"

#include "ir/linear.h"

// A comparison of an index with a constant up to this is taken for a test of the low boundary.
enum { NEAR_BOUNDARY = 16 };

static bool can_evaluate_early(const Assumptions *assumptions, Expr *expr) {
    Contents contents = expr_contents(expr);
    EACH (part, contents.exprs)
        if (expr_may_divide_by_zero(part) ||
            (part->kind == EXPR_READ && part->symbol->id >= assumptions->first_inner))
            return false;
    return !expr->reads_field && !expr->can_fail && !expr->has_block && !expr_reads_cell(expr);
}

static void tighten(Expr **bound, Op op, Expr *value) {
    *bound = *bound ? expr_binary(op, *bound, value) : value;
}

// factor * index + rest >= 0
static void bound_index(Assumptions *assumptions, int position, int64_t factor, Expr *rest) {
    Expr *quotient = expr_binary(OP_FLOOR_DIV, rest, expr_integer(rest->program, ABS(factor)));
    if (factor > 0)
        tighten(&assumptions->from[position], OP_MAX, expr_unary(OP_NEG, quotient));
    else
        tighten(&assumptions->to[position], OP_MIN, expr_offset(quotient, 1));
}

// Assumes that `slack` is 0 or more, if that can be made a bound or a condition.
static bool assume_no_less_than_zero(Assumptions *assumptions, Expr *slack) {
    Linear form;
    if (!expr_is_bounded(slack) || !can_evaluate_early(assumptions, slack) ||
        !linear_of(slack, &form))
        return false;
    int position = -1;
    int64_t factor = 0;
    Expr *rest = expr_integer(slack->program, form.constant);
    for (int i = 0; i < form.count; i++) {
        int own = 0;
        while (own < assumptions->indices.count &&
               expr_symbol(form.terms[i].atom) != assumptions->indices.items[own])
            own++;
        if (own < assumptions->indices.count && position < 0) {
            position = own;
            factor = form.terms[i].factor;
        } else {
            rest =
                expr_binary(OP_ADD, rest,
                            expr_binary(OP_MUL, expr_integer(slack->program, form.terms[i].factor),
                                        form.terms[i].atom));
        }
    }
    EACH (index, assumptions->indices)
        if (symbols_contain(rest->varying, index))
            return false;
    if (!assumptions->holds && !expr_is_closed(rest))
        return false;
    if (position >= 0)
        bound_index(assumptions, position, factor, rest);
    else if (assumptions->holds)
        assumptions->holds = expr_binary(OP_AND, assumptions->holds,
                                         expr_binary(OP_GE, rest, expr_integer(slack->program, 0)));
    assumptions->has_assumed |= position >= 0 || assumptions->holds;
    return position >= 0 || assumptions->holds;
}

// a + gap <= b
static bool assume_order(Assumptions *assumptions, Expr *a, int64_t gap, Expr *b) {
    return assume_no_less_than_zero(assumptions, expr_offset(expr_binary(OP_SUB, b, a), -gap));
}

static Expr *without_rules(Assumptions *assumptions, Expr *read) {
    Boundary boundary = read_boundary(read);
    for (int axis = 0; axis < read->symbol->rank; axis++) {
        Expr *index = read->operands[axis];
        End *ends = boundary.ends[axis];
        if (ends[0].rule && assume_no_less_than_zero(assumptions, index))
            ends[0].rule = RULE_NONE;
        if (ends[1].rule && assume_order(assumptions, index, 1, read->symbol->extents[axis]))
            ends[1].rule = RULE_NONE;
    }
    return expr_read(read->symbol, read->operands, &boundary);
}

// A size, plus or minus a little.
static bool is_near_an_end(Expr *bound) {
    Linear form;
    return linear_of(bound, &form) && ABS(form.constant) <= NEAR_BOUNDARY && form.count == 1 &&
           form.terms[0].factor == 1 && expr_symbol(form.terms[0].atom) &&
           form.terms[0].atom->symbol->kind == SYMBOL_SIZE;
}

static bool is_position(Expr *expr) {
    Linear form;
    return linear_of(expr, &form) && form.count >= 1 && form.terms[0].factor > 0 &&
           !expr_is_closed(expr) && expr_symbol(form.terms[0].atom) &&
           (form.count == 1 || (form.count == 2 && expr_symbol(form.terms[1].atom)));
}

// A test of an index against either end of its axis comes out as it does in the middle.
static Expr *decide_comparison(Assumptions *assumptions, Expr *comparison) {
    int side = expr_is_closed(comparison->operands[0]);
    Expr *position = comparison->operands[side];
    Expr *bound = comparison->operands[1 - side];
    if (position->type != TYPE_I64 || !is_position(position) || !expr_is_closed(bound))
        return comparison;
    bool is_above = expr_is_constant(bound) && ABS(bound->value.i) <= NEAR_BOUNDARY;
    if (!is_above && !is_near_an_end(bound))
        return comparison;
    Number order[3] = {{0}};
    int64_t when_equal = op_evaluate(comparison->op, TYPE_I64, order).i;
    order[side].i = is_above ? 1 : -1;
    int64_t outcome = op_evaluate(comparison->op, TYPE_I64, order).i;
    int64_t gap = outcome != when_equal;
    bool assumed = is_above ? assume_order(assumptions, bound, gap, position)
                            : assume_order(assumptions, position, gap, bound);
    return assumed ? expr_bool(comparison->program, outcome) : comparison;
}

static Expr *assume_interior(Rewriter *rewriter, Expr *expr) {
    Assumptions *assumptions = rewriter->data;
    if (expr->kind == EXPR_READ && expr->has_rules)
        return without_rules(assumptions, expr);
    if (expr->kind == EXPR_OP && op_is_boundary(expr->op) &&
        assume_no_less_than_zero(assumptions, expr->operands[0]) &&
        assume_order(assumptions, expr->operands[0], 1, expr->operands[1]))
        return expr->operands[0];
    return expr->kind == EXPR_OP && op_is_comparison(expr->op)
               ? decide_comparison(assumptions, expr)
               : expr;
}

// The way that is not taken must add no assumptions.
static Expr *skip_dead_way(Rewriter *rewriter, Expr *expr) {
    if (expr->kind != EXPR_SELECT)
        return NULL;
    Expr *condition = rewrite_expr(rewriter, expr->operands[0]);
    return expr_is_constant(condition)
               ? rewrite_expr(rewriter, expr->operands[condition->value.i ? 1 : 2])
               : NULL;
}

Rewriter assuming_rewriter(Program *program, Assumptions *assumptions) {
    Rewriter rewriter = rewriter_new(program);
    assumptions->first_inner = program->symbol_count; // the rewriter renames all that a body binds
    rewriter.before = skip_dead_way;
    rewriter.after = assume_interior;
    rewriter.data = assumptions;
    return rewriter;
}
