// Reorders sums: terms with one weight are added before they are multiplied, neighbours are added
// row by row, and what a recurrence waits for comes last. Parentheses on the right are respected,
// and no term is dropped, since even 0 * x may be NaN.
#include "passes/factor/terms.h"
#include "passes/independence.h"
#include "passes/passes.h"
#include "passes/recurrence.h"

// Sorting terms into bundles takes quadratic time.
enum { MAX_TERMS_OF_SUM = 512 };

typedef struct {
    GHashTable *uses; // Expr -> how many others have it as an operand
    GHashTable *sums; // those built so far
    Recurrence recurrence;
    int reordered;
} Factoring;

// OP_ADD, OP_MIN or OP_MAX if the expression is a link of such a chain, else OP_NONE.
static Op chain_operator(const Expr *expr) {
    bool is_data = expr->type == TYPE_F32 || expr->type == TYPE_F64 ||
                   (expr->type == TYPE_I64 && expr->reads_field);
    if (expr->kind != EXPR_OP || !is_data || expr_is_closed(expr) || expr->can_fail)
        return OP_NONE;
    if (expr->op == OP_ADD || expr->op == OP_SUB)
        return OP_ADD;
    return expr->op == OP_MIN || expr->op == OP_MAX ? expr->op : OP_NONE;
}

// A partial sum that something else uses stays whole.
static bool is_inner_link(const Factoring *factoring, Op op, const Expr *expr) {
    return chain_operator(expr) == op &&
           GPOINTER_TO_INT(g_hash_table_lookup(factoring->uses, expr)) == 1;
}

static void collect_terms(Rewriter *rewriter, Op op, Expr *sum, bool is_negative, Terms *terms);

static void add_term(Rewriter *rewriter, Op op, Expr *operand, bool is_negative, Terms *terms) {
    const Factoring *factoring = rewriter->data;
    bool is_late = waits_for_recurrence(&factoring->recurrence, operand);
    if (is_late && is_inner_link(factoring, op, operand)) {
        collect_terms(rewriter, op, operand, is_negative, terms);
        return;
    }
    Expr *value = rewrite_expr(rewriter, operand);
    Term term = op == OP_ADD ? term_of(value, is_negative) : (Term){value};
    term.is_late = is_late;
    PUSH(rewriter->program->arena, *terms, term);
}

static void collect_terms(Rewriter *rewriter, Op op, Expr *sum, bool is_negative, Terms *terms) {
    Exprs links = {0};
    do {
        PUSH(rewriter->program->arena, links, sum);
        sum = sum->operands[0];
    } while (links.count < MAX_TERMS_OF_SUM && is_inner_link(rewriter->data, op, sum));
    add_term(rewriter, op, sum, is_negative, terms);
    for (int i = links.count - 1; i >= 0; i--)
        add_term(rewriter, op, links.items[i]->operands[1],
                 is_negative != (links.items[i]->op == OP_SUB), terms);
}

// Opposite directions of a lattice give sums that differ in sign alone.
static Expr *opposite_sum(Terms terms) {
    Terms opposite = {0};
    bool has_zero = false;
    EACH (term, terms) {
        bool is_zero = term.weight && expr_is_constant(term.weight) && term.weight->value.f == 0;
        has_zero |= is_zero;
        term.is_negative ^= !is_zero;
        PUSH(term.value->program->arena, opposite, term);
    }
    return has_zero || terms.items[0].is_negative ? join_terms(OP_ADD, opposite) : NULL;
}

static Expr *reorder_sum(Rewriter *rewriter, Expr *expr) {
    Factoring *factoring = rewriter->data;
    Op op = chain_operator(expr);
    if (op == OP_NONE)
        return NULL;
    Terms terms = {0};
    collect_terms(rewriter, op, expr, false, &terms);
    Expr *opposite = op == OP_ADD ? opposite_sum(terms) : NULL;
    if (opposite && g_hash_table_contains(factoring->sums, opposite))
        return expr_unary(OP_NEG, opposite);
    Expr *sum = join_terms(op, terms);
    g_hash_table_add(factoring->sums, sum);
    factoring->reordered += terms.count > 2;
    return sum;
}

// Signs leave products, to cancel or to be taken up by a sum.
static Expr *lift_sign(Rewriter *rewriter, Expr *expr) {
    (void)rewriter;
    if (!expr_is_op(expr, OP_MUL) || !type_is_float(expr->type) || expr_is_closed(expr))
        return expr;
    Expr *factors[2];
    bool is_negative = false;
    for (int side = 0; side < 2; side++) {
        Expr *factor = expr->operands[side];
        bool has_sign =
            expr_is_op(factor, OP_NEG) || (expr_is_constant(factor) && factor->value.f == -1);
        is_negative ^= has_sign;
        factors[side] = !has_sign                  ? factor
                        : expr_is_constant(factor) ? expr_unary(OP_NEG, factor)
                                                   : factor->operands[0];
    }
    Expr *product = expr_binary(OP_MUL, factors[0], factors[1]);
    return is_negative ? expr_unary(OP_NEG, product) : product;
}

static GHashTable *count_uses(Arena *arena, Block statements) {
    Contents contents = block_contents(arena, statements);
    Exprs used = {0};
    EACH (expr, contents.exprs)
        for (int i = 0; i < expr->count; i++)
            PUSH(arena, used, expr->operands[i]);
    EACH (stmt, contents.stmts)
        PUSH(arena, used, stmt->value);
    GHashTable *uses = arena_map(arena);
    EACH (expr, used)
        g_hash_table_insert(uses, expr,
                            GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(uses, expr)) + 1));
    return uses;
}

static void factor_region(Kernel *kernel, Region *region, void *data) {
    const Passes *passes = data;
    EACH (node, region->nodes) {
        if (node->kind != NODE_STAGE)
            continue;
        PerfectNest loops = perfect_nest(passes->arena, node->statements);
        Factoring factoring = {count_uses(passes->arena, node->statements),
                               arena_map(passes->arena)};
        if (loops.loops.count > 0)
            factoring.recurrence = recurrence_of(LAST(loops.loops));
        Rewriter rewriter = rewriter_new(passes->program);
        rewriter.before = reorder_sum;
        rewriter.after = lift_sign;
        rewriter.data = &factoring;
        node->statements = rewrite_block(&rewriter, node->statements);
        if (factoring.reordered > 0)
            remark(passes->report, kernel, node->span, "regrouped %s",
                   counted(passes->arena, factoring.reordered, "sum", "sums"));
    }
}

void pass_factor(Passes *passes) {
    for_each_region(passes->program, factor_region, passes);
}
