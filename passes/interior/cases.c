#include "passes/interior/cases.h"

enum { MAX_TESTS = 3 };

// Returns whether nothing else makes the expression vary by lane.
static bool find_tests(const Group *group, Expr *expr, Exprs *tests, GHashTable *seen) {
    Op op = OP_NONE;
    Expr *bound = NULL;
    if (!varies_by_lane(group, expr) || !g_hash_table_add(seen, expr))
        return true;
    if (as_lane_test(group, expr, &op, &bound)) {
        PUSH(expr->program->arena, *tests, expr);
        return tests->count <= MAX_TESTS;
    }
    bool only_tests = expr->kind != EXPR_READ;
    for (int i = 0; only_tests && i < expr->count; i++)
        only_tests = find_tests(group, expr->operands[i], tests, seen);
    return only_tests;
}

// `outcomes` has a bit for each test before `next`.
static Expr *choose_case(Expr *expr, Exprs tests, int next, unsigned outcomes) {
    if (next < tests.count)
        return expr_select(tests.items[next],
                           choose_case(expr, tests, next + 1, outcomes | 1U << next),
                           choose_case(expr, tests, next + 1, outcomes));
    Rewriter rewriter = rewriter_new(expr->program);
    for (int i = 0; i < tests.count; i++)
        rewriter_replace(&rewriter, tests.items[i], expr_bool(expr->program, outcomes >> i & 1));
    return rewrite_expr(&rewriter, expr);
}

static Expr *split_coefficient(Rewriter *rewriter, Expr *expr) {
    if (expr->kind != EXPR_CONVERT || expr->operands[0]->type != TYPE_WEAK)
        return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Exprs tests = {0};
    return find_tests(rewriter->data, expr, &tests, seen) && tests.count > 0
               ? choose_case(expr, tests, 0, 0)
               : NULL;
}

void split_into_cases(Program *program, Group *group) {
    Rewriter rewriter = rewriter_new(program);
    rewriter.before = split_coefficient;
    rewriter.data = group;
    EACH_REF (write, group->writes)
        write->value = rewrite_expr(&rewriter, write->value);
}
