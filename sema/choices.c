#include "sema/choices.h"

#include "sema/boundaries.h"
#include "sema/emit.h"
#include "sema/expressions.h"
#include "sema/fields.h"
#include "sema/shapes.h"
#include "sema/storage.h"

// One of the two ways, with the stages that computing it takes.
typedef struct {
    Value value;
    Region region;
} Way;

// `ast` is NULL for the way that `and` and `or` leave unwritten.
static Way evaluate_way(Checker *checker, const AstExpr *ast, bool unwritten) {
    Way way = {scalar_value(expr_bool(checker->program, unwritten))};
    if (!ast)
        return way;
    Region *outer = checker->at.region;
    checker->at.region = in_stage(checker) ? outer : &way.region;
    way.value = in_stage(checker) ? evaluate_guarded(checker, ast) : evaluate(checker, ast);
    checker->at.region = outer;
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

// Runs the stages of the chosen way only. `choice` has the type and shape of the result.
static Value emit_branch(Checker *checker, Span span, Expr *condition, Way ways[2], Value choice) {
    Shape shape = choice.field ? storable_shape(choice.field->shape) : (Shape){0};
    Type type = value_type(choice);
    Region *outer = checker->at.region;
    for (int i = 0; i < 2; i++) {
        checker->at.region = &ways[i].region;
        Expr *result =
            choice.field
                ? expr_of(materialise(checker, span, "chosen", ways[i].value, type, &shape))
                : expr_convert(ways[i].value.scalar, type);
        PUSH(checker->arena, ways[i].region.results, result);
    }
    checker->at.region = outer;
    Node *branch = emit_node(checker, (Node){.kind = NODE_BRANCH,
                                             .span = span,
                                             .value = condition,
                                             .body = ways[0].region,
                                             .otherwise = ways[1].region});
    Symbol *result = storage_symbol(checker, SYMBOL_VALUE, "chosen", type, &shape);
    PUSH(checker->arena, branch->results, result);
    return choice.field ? field_value(stored_field(checker, "if ...", result, &shape, &no_walls))
                        : scalar_value(expr_of(result));
}

Value evaluate_choice(Checker *checker, const AstExpr *ast) {
    AstExpr *const *parts = ast->operands.items;
    Value condition = require_data(checker, parts[0]->span, evaluate(checker, parts[0]));
    Way ways[2];
    ways[0] = evaluate_way(checker, ast->op == OP_OR ? NULL : parts[1], true);
    ways[1] = evaluate_way(checker,
                           ast->kind == AST_IF ? parts[2]
                           : ast->op == OP_OR  ? parts[1]
                                               : NULL,
                           false);
    Value operands[] = {condition, ways[0].value, ways[1].value};
    Value choice = lift(checker, ast->span, choose, ast, (Values){operands, 3, 3});
    if (ways[0].region.nodes.count + ways[1].region.nodes.count == 0)
        return choice;
    if (condition.scalar && (!choice.field || is_shaped(&choice.field->shape)))
        return emit_branch(checker, ast->span, condition.scalar, ways, choice);
    // Each point may go either way, so both ways' stages run.
    for (int i = 0; i < 2; i++)
        EACH (node, ways[i].region.nodes)
            emit_node(checker, *node);
    return choice;
}
