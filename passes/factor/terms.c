#include "passes/factor/terms.h"

#include <math.h>

static bool is_weight(const Expr *expr) {
    return expr_is_closed(expr) && !expr->can_fail && !expr->has_block;
}

Term term_of(Expr *operand, bool is_negative) {
    if (expr_is_op(operand, OP_NEG))
        return term_of(operand->operands[0], !is_negative);
    if (!expr_is_op(operand, OP_MUL) || !type_is_float(operand->type) || expr_is_closed(operand))
        return (Term){operand, NULL, is_negative};
    int side = is_weight(operand->operands[1]);
    Expr *weight = operand->operands[side];
    if (!is_weight(weight))
        return (Term){operand, NULL, is_negative};
    if (expr_is_constant(weight) && signbit(weight->value.f))
        return (Term){operand->operands[1 - side], expr_unary(OP_NEG, weight), !is_negative};
    return (Term){operand->operands[1 - side], weight, is_negative};
}

static Expr *weighted(Term term) {
    return term.weight ? expr_binary(OP_MUL, term.weight, term.value) : term.value;
}

static Term join_two(Op op, Term a, Term b) {
    if (a.is_negative == b.is_negative)
        return (Term){expr_binary(op, weighted(a), weighted(b)), NULL, a.is_negative};
    return (Term){
        expr_binary(OP_SUB, weighted(a.is_negative ? b : a), weighted(a.is_negative ? a : b))};
}

// A tree of least depth, whose halves the processor can work on at once.
static Term join_balanced(Op op, const Term *terms, int count) {
    int half = (count + 1) / 2;
    return count == 1 ? terms[0]
                      : join_two(op, join_balanced(op, terms, half),
                                 join_balanced(op, terms + half, count - half));
}

// The element of a field that a term is, or NULL.
static const Expr *element_of(Term term) {
    const Expr *read = term.value->kind == EXPR_CONVERT ? term.value->operands[0] : term.value;
    return read->kind == EXPR_READ && read->count > 0 ? read : NULL;
}

static bool in_same_row(Term first, Term second) {
    const Expr *a = element_of(first);
    const Expr *b = element_of(second);
    bool same = a && b && a->symbol == b->symbol;
    for (int axis = 0; same && axis < a->symbol->rank - 1; axis++)
        same = a->operands[axis] == b->operands[axis];
    return same;
}

static bool belong_together(Term a, Term b) {
    if (a.is_late || b.is_late || a.weight != b.weight)
        return false;
    return a.weight ||
           (element_of(a) && element_of(b) && element_of(a)->symbol == element_of(b)->symbol);
}

// Moves the first term, and all that go with it, to a list of their own.
static Terms take_group(Terms *terms, bool (*goes_with)(Term, Term)) {
    Arena *arena = terms->items[0].value->program->arena;
    Terms taken = {0};
    Terms rest = {0};
    EACH (term, *terms) {
        Terms *list = taken.count == 0 || goes_with(taken.items[0], term) ? &taken : &rest;
        PUSH(arena, *list, term);
    }
    *terms = rest;
    return taken;
}

// From the ends inwards, so that a row without its middle gives a part of the sum of a whole one.
static Term join_row(Op op, const Term *terms, int count) {
    bool signs_differ = false;
    for (int i = 1; i < count; i++)
        signs_differ |= terms[i].is_negative != terms[0].is_negative;
    if (count <= 2 || signs_differ) // differences of neighbours are exact as they stand
        return join_balanced(op, terms, count);
    return join_two(op, join_two(op, terms[0], terms[count - 1]),
                    join_row(op, terms + 1, count - 2));
}

// Row by row: the points above and below need the same rows' sums, and a block computes each once.
static Term join_bundle(Op op, Terms bundle) {
    g_assert(bundle.items);
    Expr *weight = bundle.items[0].weight;
    Arena *arena = bundle.items[0].value->program->arena;
    Terms rows = {0};
    EACH_REF (term, bundle)
        term->weight = NULL;
    while (bundle.count > 0) {
        Terms row = take_group(&bundle, in_same_row);
        PUSH(arena, rows, join_row(op, row.items, row.count));
    }
    Term whole = join_balanced(op, rows.items, rows.count);
    whole.weight = weight;
    return whole;
}

Expr *join_terms(Op op, Terms terms) {
    g_assert(terms.count > 0);
    Arena *arena = terms.items[0].value->program->arena;
    Terms ordered = {0};
    for (int late = 0; late < 2; late++)
        EACH (term, terms)
            if (term.is_late == late)
                PUSH(arena, ordered, term);
    Term sum = join_bundle(op, take_group(&ordered, belong_together));
    while (ordered.count > 0)
        sum = join_two(op, sum, join_bundle(op, take_group(&ordered, belong_together)));
    return sum.is_negative ? expr_unary(OP_NEG, weighted(sum)) : weighted(sum);
}
