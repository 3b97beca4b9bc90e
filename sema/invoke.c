#include "sema/invoke.h"

#include "sema/assign.h"
#include "sema/boundaries.h"
#include "sema/calls.h"
#include "sema/emit.h"
#include "sema/equations.h"
#include "sema/expressions.h"
#include "sema/kernel.h"
#include "sema/storage.h"
#include "sema/syntax.h"
#include "sema/variables.h"

typedef struct {
    const AstExpr *ast;
    const Signature *callee;
    Arguments given;       // by parameter
    const AstExpr **texts; // by parameter; NULL for a default
    Node node;
} Invocation;

static const Parameter *parameter_at(const Invocation *call, int i) {
    return &call->callee->ir->parameters.items[i];
}

// The integer parameters that give sizes.
static void equate_parameters(Checker *checker, const Invocation *call, Equations *equations) {
    for (int i = 0; i < call->given.count; i++) {
        Symbol *size = parameter_at(call, i)->symbol;
        Argument argument = call->given.items[i];
        if (size->kind != SYMBOL_SIZE)
            continue;
        Expr *given = as_integer(checker, argument.span, argument.value, "a size");
        Expr *value = expr_convert(expr_convert(given, parameter_at(call, i)->type), TYPE_I64);
        PUSH(checker->arena, *equations,
             (Equation){expr_of(size), pin(checker, argument.span, size->name, value),
                        argument.span});
    }
}

static void equate_shapes(Checker *checker, const Invocation *call, Equations *equations) {
    for (int i = 0; i < call->given.count; i++) {
        const Shape *wanted = &call->callee->types[i].axes.shape;
        Argument argument = call->given.items[i];
        const Field *field = argument.value.field;
        for (int axis = 0; field && field->shape.rank == wanted->rank && axis < wanted->rank;
             axis++)
            if (field->shape.extents[axis])
                PUSH(checker->arena, *equations,
                     (Equation){wanted->extents[axis], field->shape.extents[axis], argument.span});
    }
}

static void solve_sizes(Checker *checker, Invocation *call) {
    Equations equations = {0};
    equate_parameters(checker, call, &equations);
    equate_shapes(checker, call, &equations);
    solve_equations(checker, &call->node, equations);
}

static Shape wanted_shape(const Invocation *call, int i) {
    Shape shape = call->callee->types[i].axes.shape;
    for (int axis = 0; axis < shape.rank; axis++)
        shape.extents[axis] = in_callers_terms(&call->node, shape.extents[axis]);
    return shape;
}

static Expr *pass_argument(Checker *checker, const Invocation *call, int i) {
    const Parameter *parameter = parameter_at(call, i);
    Argument argument = call->given.items[i];
    Shape shape = wanted_shape(call, i);
    check_fits(checker, argument.span, argument.value, &shape);
    require_valid_extents(checker, argument.span, parameter->name, &shape);
    if (shape.rank > 0)
        return expr_of(materialise(checker, argument.span, parameter->name, argument.value,
                                   parameter->type, &shape));
    Expr *value =
        stored_as(checker, argument.span, parameter->name, argument.value.scalar, parameter->type);
    return expr_convert(value, parameter->symbol->type);
}

static void check_output(Checker *checker, const Invocation *call, int i) {
    const Parameter *parameter = parameter_at(call, i);
    Argument argument = call->given.items[i];
    if (!call->texts[i] || !root_name(call->texts[i]))
        fail(checker, argument.span,
             "`%s` is written by `%s`, so it needs a variable or a slice of one", parameter->name,
             call->callee->ir->name);
    const Variable *variable = target_variable(checker, call->texts[i]);
    if (variable->type != parameter->type)
        fail(checker, argument.span, "`%s` holds %s, but `%s` writes %s", variable->name.text,
             type_info[variable->type].name, call->callee->ir->name,
             type_info[parameter->type].name);
    if (!argument.value.field && call->callee->types[i].axes.shape.rank > 0)
        fail(checker, argument.span, "`%s` is a field, but this is a scalar", parameter->name);
    for (int other = 0; other < i; other++)
        if (parameter_at(call, other)->intent != INTENT_IN &&
            target_variable(checker, call->texts[other]) == variable)
            fail_with_help(checker, argument.span, "give each its own variable",
                           "`%s` goes to both `%s` and `%s`, which `%s` both writes",
                           variable->name.text, parameter_at(call, other)->name, parameter->name,
                           call->callee->ir->name);
}

static const Signature *find_callee(Checker *checker, const AstExpr *ast) {
    Value callee = evaluate(checker, ast->base);
    if (callee.kind != VALUE_KERNEL)
        fail_with_help(checker, ast->span,
                       "a function changes nothing: name its result, or assign it",
                       "only a kernel is called as a statement, and `%s` is %s",
                       span_text(checker->arena, ast->base->span), describe_value(callee));
    if (in_stage(checker) || checker->at.calls)
        fail(checker, ast->span, "a kernel cannot be called inside a %s",
             checker->at.calls ? "function, which is pure" : "`forall`");
    return callee.kernel;
}

static void gather_arguments(Checker *checker, Invocation *call) {
    Arguments arguments = evaluate_arguments(checker, call->ast->arguments);
    const int *taken = match_arguments(checker, call->ast->span, call->callee->ast, arguments);
    int count = call->callee->ir->parameters.count;
    call->texts = NEW_ARRAY(checker->arena, const AstExpr *, count);
    for (int i = 0; i < count; i++) {
        Argument fallback = {NULL, call->ast->span,
                             scalar_value(parameter_at(call, i)->default_value)};
        PUSH(checker->arena, call->given, taken[i] < 0 ? fallback : arguments.items[taken[i]]);
        call->texts[i] = taken[i] < 0 ? NULL : call->ast->arguments.items[taken[i]].value;
        if (parameter_at(call, i)->intent != INTENT_IN)
            check_output(checker, call, i);
    }
}

// The targets' indices mean what they meant before the call, whatever it assigns.
static void store_results(Checker *checker, const Invocation *call, Node *node) {
    for (int whole = 0; whole < 2; whole++) {
        for (int i = 0, n = 0; i < call->given.count; i++) {
            if (parameter_at(call, i)->intent == INTENT_IN)
                continue;
            Symbol *symbol = node->results.items[n++];
            Shape shape = wanted_shape(call, i);
            if ((call->texts[i]->kind == AST_NAME) != whole)
                continue;
            assign_value(checker, call->texts[i],
                         shape.rank > 0 ? field_value(stored_field(checker, symbol->name, symbol,
                                                                   &shape, &no_walls))
                                        : scalar_value(expr_of(symbol)));
        }
    }
}

void check_invocation(Checker *checker, const AstExpr *ast) {
    Invocation call = {.ast = ast, .callee = find_callee(checker, ast)};
    call.node = (Node){NODE_CALL, ast->span, .callee = call.callee->ir};
    gather_arguments(checker, &call);
    solve_sizes(checker, &call);
    for (int i = 0; i < call.given.count; i++) {
        const Parameter *parameter = parameter_at(&call, i);
        PUSH(checker->arena, call.node.arguments, pass_argument(checker, &call, i));
        Shape shape = wanted_shape(&call, i);
        if (parameter->intent != INTENT_IN)
            PUSH(checker->arena, call.node.results,
                 storage_symbol(checker, SYMBOL_VALUE, root_name(call.texts[i])->text,
                                parameter->type, &shape));
    }
    store_results(checker, &call, emit_node(checker, call.node));
}
