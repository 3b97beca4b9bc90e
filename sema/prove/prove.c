#include "sema/prove/prove.h"

#include "ir/print.h"
#include "ir/walk.h"
#include "sema/mends.h"
#include "sema/prove/distinct.h"

// Past this many guarded expressions in one kernel, the remaining checks stay without a proof.
enum { MAX_GUARDS = 20000 };

typedef struct {
    Prover prover;
    Checker *checker;
    Arena *arena;
    GHashTable *kept;                // the checks that stay
    LIST(const Site *) lacking_rule; // the reported reads inside functions that a rule would mend
    int guards;
    Facts *at_entry, *at_node, *at_statement;
    Nodes entry;   // conditions for the start of the kernel
    Nodes *before; // the list that the current node is about to join
    // When the current node is reached, in terms of arguments alone; NULL if that depends on data.
    Expr *reached;
    bool may_break; // an enclosing loop of this stage can end early
    bool may_skip;  // data or a `break` decide at which steps of a `repeat` the current node runs
} Walk;

static const CallChain *outermost_call(const Site *site) {
    const CallChain *call = site->calls;
    while (call->caller)
        call = call->caller;
    return call;
}

// A wide stencil makes many outside reads, but its user has one thing to mend.
static bool repeats_missing_rule(Walk *walk, const Site *site) {
    if (!site->lacks_rule || !site->calls)
        return false;
    EACH (known, walk->lacking_rule)
        if (known->name == site->name &&
            outermost_call(known)->span.offset == outermost_call(site)->span.offset)
            return true;
    PUSH(walk->arena, walk->lacking_rule, site);
    return false;
}

static const char *describe_failure(Arena *arena, const Expr *check) {
    const Site *site = check->site;
    if (site->kind == SITE_DIVISOR)
        return "integer division by zero";
    if (site->kind == SITE_STEP)
        return "the step of a range must be positive";
    return arena_printf(arena, "this %s outside `%s`%s: index `%s` on axis %d, of extent %s",
                        site->kind == SITE_READ ? "reads" : "writes", site->name,
                        site->lacks_rule ? ", which has no boundary rule there" : "",
                        expr_text(check->operands[0]), site->axis, expr_text(check->operands[2]));
}

static const char *mend_for_failure(Walk *walk, const Site *site) {
    if (site->kind == SITE_WRITE)
        return "indices start at 0, and a boundary rule applies only to reads";
    if (!site->lacks_rule)
        return NULL;
    const char *mend = mend_for_lost_rule(walk->checker, site->lacks_rule, site->axis);
    return mend ? mend
                : arena_printf(
                      walk->arena,
                      "add a boundary rule to `%s` or its grid, such as `boundary clamp` or "
                      "`boundary constant(0)`, or narrow the range, as in `[i in 1..n-1]`",
                      site->name);
}

static void report_failure(Walk *walk, const Expr *check) {
    const Site *site = check->site;
    if (!repeats_missing_rule(walk, site))
        report_in_calls(walk->checker, site->origin, site->calls,
                        describe_failure(walk->arena, check), mend_for_failure(walk, site));
}

static Node *precondition(Walk *walk, const Expr *check, Expr *fails) {
    const Site *site = check->site;
    Node *node = NEW(walk->arena, Node, NODE_REQUIRE, site->span, expr_unary(OP_NOT, fails),
                     .on_arguments = true);
    const char *what = site->kind == SITE_READ ? "a read" : "a write";
    PUSH(walk->arena, node->message,
         (MessagePart){arena_printf(walk->arena, "%s would leave `%s` on axis %d", what, site->name,
                                    site->axis)});
    Contents contents = expr_contents(fails);
    Symbols causes = contents_reads(&contents);
    for (int i = causes.count - 1; i >= 0; i--)
        if (!type_is_integer(causes.items[i]->type))
            REMOVE_AT(causes, i);
    for (int i = 0; i < causes.count; i++) {
        PUSH(walk->arena, node->message,
             (MessagePart){
                 arena_printf(walk->arena, "%s%s = ", i ? ", " : " when ", causes.items[i]->name)});
        PUSH(walk->arena, node->message, (MessagePart){NULL, expr_of(causes.items[i])});
    }
    return node;
}

static void add_condition(Walk *walk, Nodes *list, Node *node) {
    EACH (known, *list)
        if (known->kind == NODE_REQUIRE && known->value == node->value)
            return;
    PUSH(walk->arena, *list, node);
}

// Refuses the failing cases beforehand: at the kernel's entry if that is possible, else just before
// the stage. Returns whether it could.
static bool refuse_early(Walk *walk, const Expr *check, isl_set *failing) {
    Prover *prover = &walk->prover;
    bool at_entry = walk->reached != NULL;
    int hidden = at_entry ? ON_INDICES | ON_COUNTERS : ON_INDICES;
    isl_set *cases = affine_forget(isl_set_copy(failing), hidden);
    isl_set *known = facts_cases(prover, at_entry ? walk->at_entry : walk->at_node);
    cases = isl_set_gist(cases, isl_set_copy(known));
    known = affine_forget(known, ON_DATA);
    Expr *fails = affine_set_dependence(cases) & ON_DATA
                      ? NULL
                      : affine_condition(&prover->affine, cases, known);
    isl_set_free(cases);
    isl_set_free(known);
    if (fails && !fails->can_fail)
        add_condition(walk, at_entry ? &walk->entry : walk->before,
                      precondition(walk, check, fails));
    return fails && !fails->can_fail;
}

static bool fails_whenever_run(Walk *walk, isl_set *failing) {
    int all_taken = walk->may_skip ? ON_INDICES : ON_INDICES | ON_COUNTERS;
    isl_set *fails = affine_forget(isl_set_copy(failing), all_taken);
    isl_set *runs = affine_forget(facts_cases(&walk->prover, walk->at_statement), all_taken);
    bool always = isl_set_is_subset(runs, fails) == isl_bool_true;
    isl_set_free(fails);
    isl_set_free(runs);
    return always;
}

// Returns whether the check is settled, and can go.
static bool settle(Walk *walk, Facts *facts, const Expr *check, isl_set *failing) {
    Prover *prover = &walk->prover;
    const Site *site = check->site;
    if (isl_set_is_empty(failing) == isl_bool_true)
        return true;
    int dependence = dependence_of(&prover->affine, check->operands[0]) |
                     facts_dependence(prover, facts, walk->at_node, false);
    if (site->in_rule || walk->may_break || (dependence & ON_DATA) || prover->affine.is_inexact)
        return false;
    if (fails_whenever_run(walk, failing)) {
        report_failure(walk, check);
        return false;
    }
    return (site->kind == SITE_READ || site->kind == SITE_WRITE) &&
           refuse_early(walk, check, failing);
}

static void judge(Walk *walk, Facts *facts, Expr *check) {
    Prover *prover = &walk->prover;
    affine_renew(&prover->affine);
    isl_set *failing = isl_set_intersect(facts_cases(prover, facts),
                                         affine_cases(&prover->affine, check->operands[1], false));
    if (!settle(walk, facts, check, failing))
        g_hash_table_add(walk->kept, check);
    isl_set_free(failing);
}

// What was dealt with under weaker facts needs no second look.
static bool is_first_visit(Walk *walk, Facts *facts, Expr *expr) {
    for (const Facts *outer = facts->outer; outer; outer = outer->outer)
        if (outer->visited && g_hash_table_contains(outer->visited, expr))
            return false;
    if (!facts->visited)
        facts->visited = arena_map(walk->arena);
    return g_hash_table_add(facts->visited, expr);
}

static void keep_all(Walk *walk, Expr *expr) {
    if (!expr->can_fail || (expr->kind != EXPR_CHECK && !g_hash_table_add(walk->kept, expr)))
        return;
    Contents contents = block_contents(walk->arena, expr->body);
    EACH (inner, contents.exprs)
        g_hash_table_add(walk->kept, inner);
    g_hash_table_add(walk->kept, expr);
    for (int i = 0; i < expr->count; i++)
        keep_all(walk, expr->operands[i]);
}

static void walk_block(Walk *walk, Facts *facts, Block block, bool is_expression);

static void walk_expr(Walk *walk, Facts *facts, Expr *expr) {
    if (!expr->can_fail || !is_first_visit(walk, facts, expr))
        return;
    if (expr->kind == EXPR_SELECT && ++walk->guards > MAX_GUARDS) {
        keep_all(walk, expr);
        return;
    }
    walk_block(walk, facts, expr->body, true);
    for (int i = 0; i < expr->count; i++) {
        bool is_guarded = expr->kind == EXPR_SELECT && i > 0;
        walk_expr(walk,
                  is_guarded ? facts_if(&walk->prover, facts, expr->operands[0], i == 1) : facts,
                  expr->operands[i]);
    }
    if (expr->kind == EXPR_CHECK)
        judge(walk, facts, expr);
}

static void walk_exprs(Walk *walk, Facts *facts, Exprs exprs) {
    EACH (expr, exprs)
        walk_expr(walk, facts, expr);
}

static void walk_loop(Walk *walk, Facts *facts, Stmt *loop, bool is_expression) {
    prove_distinct(&walk->prover, facts, loop);
    EACH (index, loop->indices) {
        Expr *guard = index->range.guard;
        if (guard)
            walk_expr(walk, facts, guard);
        walk_exprs(walk, guard ? facts_if(&walk->prover, facts, guard, true) : facts,
                   range_exprs(index));
        facts = facts_in_loop(&walk->prover, facts, index);
    }
    bool outer_may_break = walk->may_break;
    walk->may_break |= block_has(loop->body, STMT_BREAK);
    walk_block(walk, facts, loop->body, is_expression);
    walk->may_break = outer_may_break;
}

static void walk_block(Walk *walk, Facts *facts, Block block, bool is_expression) {
    EACH (stmt, block) {
        walk->at_statement = is_expression ? walk->at_statement : facts;
        if (stmt->kind == STMT_LOOP) {
            walk_loop(walk, facts, stmt, is_expression);
            continue;
        }
        walk_exprs(walk, facts, stmt_exprs(walk->arena, stmt));
        if (stmt->kind == STMT_IF) {
            walk_block(walk, facts_if(&walk->prover, facts, stmt->value, true), stmt->body,
                       is_expression);
            walk_block(walk, facts_if(&walk->prover, facts, stmt->value, false), stmt->otherwise,
                       is_expression);
        }
        if (stmt->kind == STMT_REQUIRE)
            facts = facts_if(&walk->prover, facts, stmt->value, true);
    }
}

static bool is_on_arguments(Walk *walk, Expr *expr) {
    return dependence_of(&walk->prover.affine, expr) <= ON_ARGUMENTS && !expr->can_fail;
}

static Expr *narrowed(Walk *walk, Expr *reached, Expr *condition) {
    return reached && is_on_arguments(walk, condition) ? expr_binary(OP_AND, reached, condition)
                                                       : NULL;
}

static bool region_breaks(const Region *region) {
    EACH (node, region->nodes)
        if (node->kind == NODE_BREAK ||
            (node->kind == NODE_BRANCH &&
             (region_breaks(&node->body) || region_breaks(&node->otherwise))))
            return true;
    return false;
}

static void walk_region(Walk *walk, Facts *facts, Region *region, Expr *reached);

static void walk_inner_regions(Walk *walk, Facts *facts, Node *node, Expr *reached) {
    Prover *prover = &walk->prover;
    bool outer_may_skip = walk->may_skip;
    if (node->kind == NODE_BRANCH) {
        walk->may_skip |= (dependence_of(&prover->affine, node->value) & ON_DATA) != 0;
        walk_region(walk, facts_if(prover, facts, node->value, true), &node->body,
                    narrowed(walk, reached, node->value));
        walk_region(walk, facts_if(prover, facts, node->value, false), &node->otherwise,
                    narrowed(walk, reached, expr_unary(OP_NOT, node->value)));
    } else if (node->kind == NODE_REPEAT) {
        const Range *range = &node->counter->range;
        bool breaks = region_breaks(&node->body);
        walk->may_skip |= breaks;
        walk_region(walk, facts_in_loop(prover, facts, node->counter), &node->body,
                    breaks ? NULL
                           : narrowed(walk, reached, expr_binary(OP_LT, range->from, range->to)));
    }
    walk->may_skip = outer_may_skip;
}

// Leaving out a condition on data loses only proofs, and keeps the facts exact.
static Facts *facts_after(Walk *walk, Facts *facts, const Node *node) {
    bool filters = node->kind == NODE_REQUIRE ||
                   (node->kind == NODE_BRANCH && node->body.breaks != node->otherwise.breaks);
    if (!filters || (dependence_of(&walk->prover.affine, node->value) & ON_DATA))
        return facts;
    return facts_if(&walk->prover, facts, node->value, !node->body.breaks);
}

// A condition on shapes moves to the entry, so that it is refused before anything is written.
static bool move_to_entry(Walk *walk, Node *require, Expr *reached) {
    Exprs parts = node_exprs(walk->arena, require);
    EACH (part, parts)
        if (!is_on_arguments(walk, part))
            return false;
    if (reached) {
        require->value = expr_select(reached, require->value, expr_bool(reached->program, true));
        add_condition(walk, &walk->entry, require);
    }
    return reached != NULL;
}

static void walk_region(Walk *walk, Facts *facts, Region *region, Expr *reached) {
    Nodes nodes = {0};
    for (int i = 0; i <= region->nodes.count; i++) {
        Node *node = i < region->nodes.count ? region->nodes.items[i] : NULL;
        walk->at_node = walk->at_statement = facts;
        walk->before = &nodes;
        walk->reached = reached;
        walk_exprs(walk, facts, node ? node_exprs(walk->arena, node) : region->results);
        if (!node)
            break;
        walk_block(walk, facts, node->statements, false);
        walk_inner_regions(walk, facts, node, reached);
        facts = facts_after(walk, facts, node);
        if (!node->on_arguments || !move_to_entry(walk, node, reached))
            PUSH(walk->arena, nodes, node);
    }
    region->nodes = nodes;
    walk->before = NULL;
}

static Facts *facts_at_entry(Prover *prover, Program *program, const Kernel *kernel) {
    Expr *zero = expr_integer(program, 0);
    Facts *facts = facts_if(prover, NULL, expr_bool(program, true), true);
    EACH (parameter, kernel->parameters) {
        for (int axis = 0; axis < parameter.symbol->rank; axis++) {
            Expr *valid = expr_binary(OP_GE, parameter.symbol->extents[axis], zero);
            facts = expr_is_constant(valid) ? facts : facts_if(prover, facts, valid, true);
        }
    }
    return facts;
}

static Expr *drop_settled_check(Rewriter *rewriter, Expr *expr) {
    if (expr->kind != EXPR_CHECK || g_hash_table_contains(rewriter->data, expr))
        return NULL;
    return rewrite_expr(rewriter, expr->operands[0]);
}

void prove_kernel(Checker *checker, Kernel *kernel) {
    Program *program = checker->program;
    Walk walk = {prover_new(program, checker->diagnostics), checker, program->arena,
                 arena_map(program->arena)};
    walk.at_entry = facts_at_entry(&walk.prover, program, kernel);
    walk_region(&walk, walk.at_entry, &kernel->body, expr_bool(program, true));
    prover_free(&walk.prover);
    EACH (node, kernel->body.nodes)
        PUSH(walk.arena, walk.entry, node);
    kernel->body.nodes = walk.entry;
    Rewriter rewriter = rewriter_new(program);
    rewriter.before = drop_settled_check;
    rewriter.data = walk.kept;
    rewrite_region(&rewriter, &kernel->body);
}
