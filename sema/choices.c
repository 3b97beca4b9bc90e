#include "sema/choices.h"

#include "ir/walk.h"
#include "sema/emit.h"
#include "sema/expressions.h"
#include "sema/fields.h"

// One of the two ways, with the stages that computing it takes.
typedef struct {
    Value value;
    Region region;
    Rewriter exporter; // from what those stages define to the results of their branch
} Way;

// `ast` is NULL for the way that `and` and `or` leave unwritten.
static Way evaluate_way(Checker *checker, const AstExpr *ast, bool unwritten) {
    Way way = {scalar_value(expr_bool(checker->program, unwritten))};
    if (!ast)
        return way;
    const Context outer = checker->at;
    checker->at.region = in_stage(checker) ? outer.region : &way.region;
    checker->at.guarded = in_stage(checker);
    way.value = in_stage(checker) ? evaluate_guarded(checker, ast) : evaluate(checker, ast);
    checker->at = outer;
    require_data(checker, ast->span, way.value);
    return way;
}

static Expr *choose(Checker *checker, Span span, const void *ast, Exprs operands) {
    const AstExpr *choice = ast;
    Expr **parts = operands.items;
    (void)span;
    as_condition(checker, choice->operands.items[0]->span, scalar_value(parts[0]));
    if (choice->kind == AST_OPERATOR)
        as_condition(checker, choice->operands.items[1]->span,
                     scalar_value(parts[choice->op == OP_AND ? 1 : 2]));
    return expr_select(parts[0], parts[1], parts[2]);
}

// An element at indices of which nothing is known, which therefore reads all that any element does.
static Expr *any_element(Checker *checker, Span span, Value value) {
    Expr *indices[MAX_RANK];
    for (int axis = 0; axis < MAX_RANK; axis++)
        indices[axis] = expr_of(symbol_new(checker->program, SYMBOL_VALUE, "any", TYPE_I64));
    return read_value(checker, value, indices, span);
}

static Symbols defined_and_read(Checker *checker, const Region *region, Expr *expr) {
    Contents contents = expr_contents(expr);
    Symbols reads = contents_reads(&contents);
    Symbols found = {0};
    EACH (node, region->nodes) {
        Symbols defined = node_definitions(node);
        EACH (symbol, defined)
            if (symbols_contain(reads, symbol))
                PUSH(checker->arena, found, symbol);
    }
    return found;
}

// A shape must have a meaning on both ways.
static void check_extents_are_outside(Checker *checker, Span span, const Way *way,
                                      Expr *const *extents, int rank) {
    for (int axis = 0; axis < rank; axis++)
        if (extents[axis] && defined_and_read(checker, &way->region, extents[axis]).count > 0)
            fail_with_help(checker, span,
                           "name the extent with `let` first, or use an `if` statement",
                           "one way of this choice computes the extent of its own field");
}

// What the way that does not compute a symbol gives for it. It is never read.
static Expr *placeholder(Checker *checker, Span span, Region *region, const Symbol *model) {
    Expr *zero = expr_number(checker->program, model->type, 0);
    if (model->rank == 0)
        return zero;
    Symbol *field = symbol_like(model, SYMBOL_VALUE);
    PUSH(checker->arena, region->nodes, stage_of_formula(span, field, indices_over(field), zero));
    return expr_of(field);
}

// Makes results of the branch from what the way's value reads of its own stages.
static void export_way(Checker *checker, Node *branch, Way *way, Region *other) {
    Span span = branch->span;
    if (way->value.field)
        check_extents_are_outside(checker, span, way, way->value.field->shape.extents,
                                  way->value.field->shape.rank);
    Symbols needed =
        defined_and_read(checker, &way->region, any_element(checker, span, way->value));
    EACH (inner, needed) {
        check_extents_are_outside(checker, span, way, inner->extents, inner->rank);
        PUSH(checker->arena, branch->results, symbol_like(inner, SYMBOL_VALUE));
        rewriter_rename(&way->exporter, inner, LAST(branch->results));
        PUSH(checker->arena, way->region.results, expr_of(inner));
        PUSH(checker->arena, other->results, placeholder(checker, span, other, inner));
    }
}

static Expr *after_branch(Checker *checker, Span span, const void *way, Exprs operands) {
    (void)checker, (void)span;
    return rewrite_expr(&((Way *)way)->exporter, operands.items[0]);
}

// Runs the stages of the chosen way only. Each value stays a formula, over the branch's results.
static void emit_branch(Checker *checker, Span span, Expr *condition, Way ways[2]) {
    Node branch = {NODE_BRANCH, span, condition};
    for (int i = 0; i < 2; i++) {
        ways[i].exporter = rewriter_new(checker->program);
        export_way(checker, &branch, &ways[i], &ways[1 - i].region);
        ways[i].value = lift(checker, span, after_branch, &ways[i], (Values){&ways[i].value, 1, 1});
    }
    branch.body = ways[0].region;
    branch.otherwise = ways[1].region;
    emit_node(checker, branch);
}

static void emit_stages(Checker *checker, Span span, Value condition, Way ways[2]) {
    if (condition.scalar) {
        emit_branch(checker, span, as_condition(checker, span, condition), ways);
        return;
    }
    // Each point may go either way, so both ways' stages run.
    for (int i = 0; i < 2; i++)
        EACH (node, ways[i].region.nodes)
            emit_node(checker, *node);
}

Value evaluate_choice(Checker *checker, const AstExpr *ast) {
    AstExpr *const *parts = ast->operands.items;
    Value condition = require_data(checker, parts[0]->span, evaluate(checker, parts[0]));
    Way *ways = NEW_ARRAY(checker->arena, Way, 2);
    ways[0] = evaluate_way(checker, ast->op == OP_OR ? NULL : parts[1], true);
    ways[1] = evaluate_way(checker,
                           ast->kind == AST_IF ? parts[2]
                           : ast->op == OP_OR  ? parts[1]
                                               : NULL,
                           false);
    if (ways[0].region.nodes.count + ways[1].region.nodes.count > 0)
        emit_stages(checker, parts[0]->span, condition, ways);
    Value operands[] = {condition, ways[0].value, ways[1].value};
    return lift(checker, ast->span, choose, ast, (Values){operands, 3, 3});
}
