#include "passes/ranks/intervals.h"

#include "ir/linear.h"
#include "passes/ranks/accesses.h"

// No index of any field lies this far out.
#define FAR (INT64_C(1) << 60)

// Each scope walks its part of a formula's graph again.
enum { MAX_SCOPES = 2000, MAX_DEPTH = 12 };

static Expr *least(Expr *a, Expr *b) {
    return expr_binary(OP_MIN, a, b);
}

static Expr *greatest(Expr *a, Expr *b) {
    return expr_binary(OP_MAX, a, b);
}

static Expr *both(Expr *a, Expr *b) {
    return expr_binary(OP_AND, a, b);
}

// It can be evaluated before the stage, whatever guards it there.
static bool is_plain(Expr *expr) {
    if (!expr_is_closed(expr) || expr->can_fail || expr->has_block || expr->reads_field)
        return false;
    Contents contents = expr_contents(expr);
    return needs_no_guard(&contents);
}

static Scope *inside(const Scope *outer) {
    Scope *scope = arena_copy(outer->condition->program->arena, outer, sizeof *outer);
    scope->outer = outer;
    scope->symbol = NULL;
    return scope;
}

static Scope *narrowed(const Scope *outer, const Symbol *symbol, Interval interval) {
    Scope *scope = inside(outer);
    scope->symbol = symbol;
    scope->interval = interval;
    scope->condition = both(outer->condition, expr_binary(OP_LE, interval.low, interval.high));
    return scope;
}

Scope *scope_new(Program *program) {
    return NEW(program->arena, Scope, .condition = expr_bool(program, true), .is_exact = true,
               .budget = NEW(program->arena, int, MAX_SCOPES));
}

const Scope *scope_of_loop(const Scope *outer, const Symbol *index) {
    const Range *range = &index->range;
    Scope *scope = range->space
                       ? inside(outer)
                       : narrowed(outer, index,
                                  (Interval){interval_of(outer, range->from).low,
                                             expr_offset(interval_of(outer, range->to).high, -1)});
    scope->is_exact &= range_is_fixed(index);
    return scope;
}

const Scope *scope_of_value(const Scope *outer, const Symbol *cell, Expr *value) {
    Scope *scope = inside(outer);
    scope->symbol = cell;
    scope->interval = interval_of(outer, value);
    return scope;
}

// Where `excess`, a multiple of one index plus a constant formula, is at least 0.
static const Scope *assume_not_negative(const Scope *outer, Expr *excess) {
    int64_t factor = 0;
    Symbol *index = expr_is_bounded(excess) ? leading_index(excess, &factor) : NULL;
    Expr *zero = expr_integer(excess->program, 0);
    Expr *rest = index ? expr_substitute(excess, (Symbols){&index, 1}, &zero) : NULL;
    if (!rest || !is_plain(rest))
        return outer;
    Expr *reach = expr_binary(OP_FLOOR_DIV, rest, expr_integer(rest->program, ABS(factor)));
    Interval interval = interval_of(outer, expr_of(index));
    if (factor > 0)
        interval.low = greatest(interval.low, expr_unary(OP_NEG, reach));
    else
        interval.high = least(interval.high, reach);
    --*outer->budget;
    return narrowed(outer, index, interval);
}

static const Scope *assume_comparison(const Scope *scope, const Expr *comparison, bool holds) {
    Op op = comparison->op;
    Expr *excess = expr_binary(OP_SUB, comparison->operands[0], comparison->operands[1]);
    bool may_be_equal = (op == OP_EQ || op == OP_LE || op == OP_GE) == holds;
    bool may_be_less = (op == OP_NE || op == OP_LE || op == OP_LT) == holds;
    bool may_be_more = (op == OP_NE || op == OP_GE || op == OP_GT) == holds;
    if (!may_be_less)
        scope = assume_not_negative(scope, expr_offset(excess, -!may_be_equal));
    if (!may_be_more)
        scope = assume_not_negative(scope, expr_offset(expr_unary(OP_NEG, excess), -!may_be_equal));
    return scope;
}

static const Scope *assume(const Scope *scope, Expr *condition, bool holds) {
    Expr *const *parts = condition->operands;
    if (*scope->budget <= 0)
        return scope;
    if (is_plain(condition)) {
        Scope *known = inside(scope);
        known->condition =
            both(scope->condition, holds ? condition : expr_unary(OP_NOT, condition));
        --*scope->budget;
        return known;
    }
    if (expr_is_op(condition, OP_NOT))
        return assume(scope, parts[0], !holds);
    if (expr_is_op(condition, holds ? OP_AND : OP_OR))
        return assume(assume(scope, parts[0], holds), parts[1], holds);
    for (int way = 1; condition->kind == EXPR_SELECT && way <= 2; way++)
        if (expr_equals(parts[3 - way], !holds))
            return assume(assume(scope, parts[0], way == 1), parts[way], holds);
    if (condition->kind == EXPR_OP && op_is_comparison(condition->op) && parts[0]->type == TYPE_I64)
        return assume_comparison(scope, condition, holds);
    return scope;
}

const Scope *scope_unsure(const Scope *outer) {
    if (!outer->is_exact)
        return outer;
    Scope *unsure = inside(outer);
    unsure->is_exact = false;
    return unsure;
}

const Scope *scope_assuming(const Scope *outer, Expr *condition, bool holds) {
    return assume(scope_unsure(outer), condition, holds);
}

Interval interval_folded(Interval indices, Rule rule, Expr *extent) {
    Expr *zero = expr_integer(extent->program, 0);
    Expr *last = expr_offset(extent, -1);
    Interval near = {greatest(indices.low, expr_integer(extent->program, -FAR)),
                     least(indices.high, expr_integer(extent->program, FAR))};
    if (rule == RULE_PERIODIC) {
        Expr *stays = both(expr_binary(OP_GE, near.low, zero), expr_binary(OP_LE, near.high, last));
        return (Interval){expr_select(stays, near.low, zero), expr_select(stays, near.high, last)};
    }
    if (rule == RULE_CLAMP)
        return (Interval){least(near.low, last), greatest(near.high, zero)};
    if (rule < RULE_CLAMP)
        return indices;
    return (Interval){
        least(near.low, expr_binary(OP_SUB, expr_binary(OP_ADD, last, last), near.high)),
        greatest(near.high, expr_unary(OP_NEG, near.low))};
}

static Interval by_bounds(const Expr *expr) {
    return (Interval){expr_integer(expr->program, CLAMP(expr->least, -2 * FAR, 2 * FAR)),
                      expr_integer(expr->program, CLAMP(expr->most, -2 * FAR, 2 * FAR))};
}

static Interval find_interval(const Scope *scope, Expr *expr, int depth);

static Interval interval_of_choice(const Scope *scope, const Expr *choice, int depth) {
    Interval all = {expr_integer(choice->program, FAR), expr_integer(choice->program, -FAR)};
    for (int way = 1; way <= 2; way++) {
        const Scope *taken = assume(scope, choice->operands[0], way == 1);
        Interval one = find_interval(taken, choice->operands[way], depth + 2);
        all = (Interval){expr_select(taken->condition, least(all.low, one.low), all.low),
                         expr_select(taken->condition, greatest(all.high, one.high), all.high)};
    }
    return all;
}

// A sum with a scalar that has no bounds may wrap between the two ends.
static Interval interval_of_sum(const Expr *sum, Interval a, Interval b) {
    Interval ends =
        sum->op == OP_ADD
            ? (Interval){expr_binary(OP_ADD, a.low, b.low), expr_binary(OP_ADD, a.high, b.high)}
            : (Interval){expr_binary(OP_SUB, a.low, b.high), expr_binary(OP_SUB, a.high, b.low)};
    Interval any = by_bounds(sum);
    if (expr_is_bounded(sum))
        return ends;
    if (!(expr_is_bounded(sum->operands[0]) && b.low == b.high) &&
        !(expr_is_bounded(sum->operands[1]) && a.low == a.high))
        return any;
    Expr *in_order = expr_binary(OP_LE, ends.low, ends.high);
    return (Interval){expr_select(in_order, ends.low, any.low),
                      expr_select(in_order, ends.high, any.high)};
}

static Interval at_both_ends(Op op, Interval a, Interval b, bool reverses) {
    return (Interval){expr_binary(op, reverses ? a.high : a.low, b.low),
                      expr_binary(op, reverses ? a.low : a.high, b.high)};
}

static Interval interval_of_operation(const Scope *scope, Expr *expr, int depth) {
    Op op = expr->op;
    Expr *last = expr->operands[expr->count - 1];
    Interval a = find_interval(scope, expr->operands[0], depth + 1);
    Interval b = expr->count > 1 ? find_interval(scope, last, depth + 1) : a;
    bool is_bounded = expr_is_bounded(expr->operands[0]) && expr_is_bounded(last);
    if (op == OP_ADD || op == OP_SUB)
        return interval_of_sum(expr, a, b);
    if (op == OP_NEG && is_bounded)
        return (Interval){expr_unary(OP_NEG, a.high), expr_unary(OP_NEG, a.low)};
    if (op == OP_MUL && expr_is_bounded(expr) && expr_is_constant(expr->operands[0]))
        return at_both_ends(op, b, a, expr->operands[0]->value.i < 0);
    if (op == OP_MUL && expr_is_bounded(expr) && is_plain(last) &&
        (last->least >= 0 || last->most <= 0))
        return at_both_ends(op, a, b, last->least < 0);
    if (((op == OP_MIN || op == OP_MAX) && is_bounded) ||
        (op == OP_FLOOR_DIV && is_bounded && is_plain(last) && last->least > 0))
        return at_both_ends(op, a, b, false);
    bool folds = op >= OP_PERIODIC || (op == OP_MOD && last->least >= 0);
    if (!folds || !is_plain(last) || !expr_is_bounded(last))
        return by_bounds(expr);
    Rule rule = op == OP_MOD ? RULE_PERIODIC : (Rule)(RULE_PERIODIC + (op - OP_PERIODIC));
    Interval folded = interval_folded(a, rule, last);
    return (Interval){greatest(folded.low, expr_integer(expr->program, 0)),
                      least(folded.high, expr_offset(last, -1))};
}

static Interval find_interval(const Scope *scope, Expr *expr, int depth) {
    expr = expr_unchecked(expr);
    if (expr->type != TYPE_I64 || depth > MAX_DEPTH)
        return by_bounds(expr);
    if (is_plain(expr))
        return (Interval){expr, expr};
    for (const Scope *around = scope; around && expr_symbol(expr); around = around->outer)
        if (around->symbol == expr->symbol)
            return around->interval;
    if (expr->kind == EXPR_SELECT)
        return interval_of_choice(scope, expr, depth);
    return expr->kind == EXPR_OP ? interval_of_operation(scope, expr, depth) : by_bounds(expr);
}

Interval interval_of(const Scope *scope, Expr *expr) {
    return find_interval(scope, expr, 0);
}
