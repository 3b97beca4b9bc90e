#include "sema/calls.h"

#include "sema/builtins.h"
#include "sema/emit.h"
#include "sema/expressions.h"
#include "sema/fields.h"
#include "sema/scope.h"
#include "sema/shapes.h"
#include "sema/statements.h"

enum { MAX_CALL_DEPTH = 200, MAX_PARAMETERS = 1000 };

Closure close_over(Checker *checker, const AstFunction *function, const AstExpr *expr) {
    return (Closure){capture_scope(checker, function, expr), checker->at.calls,
                     checker->at.call_depth};
}

Context enter_closure(Checker *checker, const Closure *closure) {
    Context outer = checker->at;
    checker->at.scope = closure->scope;
    checker->at.calls = closure->calls;
    checker->at.call_depth = closure->call_depth;
    checker->at.loop = NULL;
    checker->at.declares_sizes = false;
    return outer;
}

Shape probed_shape(const Field *field) {
    Shape shape = {.rank = field->shape.rank};
    for (int axis = 0; axis < shape.rank; axis++) {
        Expr *extent = field->shape.extents[axis];
        shape.extents[axis] = extent && expr_is_closed(extent) ? extent : NULL;
    }
    return shape;
}

Arguments evaluate_arguments(Checker *checker, AstArguments asts) {
    Arguments arguments = {0};
    EACH (ast, asts) {
        Span span = ast.value->span;
        PUSH(checker->arena, arguments,
             (Argument){ast.name.text, span, evaluate(checker, ast.value)});
    }
    return arguments;
}

void check_parameter_count(Checker *checker, const AstFunction *function) {
    if (function->parameters.count > MAX_PARAMETERS)
        fail(checker, function->name.span, "`%s` has more than %d parameters", function->name.text,
             MAX_PARAMETERS);
}

static int parameter_named(Checker *checker, const AstFunction *function, Argument argument) {
    for (int i = 0; i < function->parameters.count; i++)
        if (function->parameters.items[i].name.text == argument.name)
            return i;
    const char **names = NEW_ARRAY(checker->arena, const char *, function->parameters.count);
    for (int i = 0; i < function->parameters.count; i++)
        names[i] = function->parameters.items[i].name.text;
    const char *similar = closest_name(argument.name, names, function->parameters.count);
    fail_with_help(checker, argument.span,
                   similar ? arena_printf(checker->arena, "did you mean `%s`?", similar) : NULL,
                   "`%s` has no parameter `%s`", function->name.text, argument.name);
}

int *match_arguments(Checker *checker, Span span, const AstFunction *function,
                     Arguments arguments) {
    int count = function->parameters.count;
    int *taken = NEW_ARRAY(checker->arena, int, count);
    for (int i = 0; i < count; i++)
        taken[i] = -1;
    for (int i = 0; i < arguments.count; i++) {
        Argument argument = arguments.items[i];
        if (!argument.name && i > 0 && arguments.items[i - 1].name)
            fail(checker, argument.span,
                 "an argument without a name cannot follow one with a name");
        int parameter = argument.name ? parameter_named(checker, function, argument) : i;
        if (parameter >= count)
            fail(checker, argument.span, "`%s` has %d %s, but %d arguments are given",
                 function->name.text, count, count == 1 ? "parameter" : "parameters",
                 arguments.count);
        if (taken[parameter] >= 0)
            fail(checker, argument.span, "`%s` is given twice", argument.name);
        taken[parameter] = i;
    }
    for (int i = 0; i < count; i++)
        if (taken[i] < 0 && !function->parameters.items[i].fallback)
            fail(checker, span, "`%s` needs a value for `%s`", function->name.text,
                 function->parameters.items[i].name.text);
    return taken;
}

const Function *find_overload(const Function *function, int rank) {
    while (function && function->ast->indices.count != rank)
        function = function->overload;
    return function;
}

Value function_value(Checker *checker, const AstFunction *ast, Scope scope,
                     const Function *earlier) {
    check_parameter_count(checker, ast);
    if (earlier && (ast->indices.count == 0 || earlier->ast->indices.count == 0 ||
                    find_overload(earlier, ast->indices.count)))
        fail_with_help(checker, ast->name.span, "only stencils of different ranks may share a name",
                       "`%s` is already declared", ast->name.text);
    return (Value){.kind = VALUE_FUNCTION,
                   .function = NEW(checker->arena, Function, ast, scope, earlier)};
}

// Enters a function's scope, with its parameters bound. Returns the context to put back.
static Context enter_function(Checker *checker, Span span, const Function *function,
                              Arguments arguments) {
    const AstFunction *ast = function->ast;
    if (checker->at.call_depth == MAX_CALL_DEPTH)
        fail_with_help(checker, span, "only a kernel may call itself",
                       "`%s` is recursive, or calls nest more than %d deep", ast->name.text,
                       MAX_CALL_DEPTH);
    const int *taken = match_arguments(checker, span, ast, arguments);
    Closure callee = {function->scope,
                      NEW(checker->arena, CallChain, span, ast->name.text, checker->at.calls),
                      checker->at.call_depth + 1};
    Context outer = enter_closure(checker, &callee);
    enter_function_scope(checker, function->scope);
    for (int i = 0; i < ast->parameters.count; i++) {
        const AstParameter *parameter = &ast->parameters.items[i];
        g_assert(taken[i] < 0 || arguments.items);
        Value value =
            taken[i] < 0 ? evaluate(checker, parameter->fallback) : arguments.items[taken[i]].value;
        declare(checker, parameter->name, pin_value(checker, span, value));
    }
    return outer;
}

static Values run_body(Checker *checker, const AstFunction *function) {
    check_statements(checker, function->body);
    Values results = {0};
    EACH (result, function->results)
        PUSH(checker->arena, results, evaluate(checker, result));
    return results;
}

// A stage, or a stencil with its arguments.
typedef struct {
    const AstFunction *ast;
    Closure closure;
    bool is_stage;
} Formula;

// The formula's body at its own indices.
static Value formula_body(Checker *checker, const Formula *formula, Expr *const *indices) {
    const AstFunction *ast = formula->ast;
    if (formula->is_stage)
        enter_function_scope(checker, formula->closure.scope);
    for (int i = 0; i < ast->indices.count; i++)
        declare(checker, ast->indices.items[i], scalar_value(indices[i]));
    Values results = run_body(checker, ast);
    if (results.count != 1)
        fail(checker, ast->name.span, "`%s` must give one value at each index", ast->name.text);
    return require_data(checker, ast->results.items[0]->span, results.items[0]);
}

static Expr *read_formula(Checker *checker, const Field *field, Expr *const *indices, Span span) {
    const Formula *formula = field->data;
    const AstFunction *ast = formula->ast;
    Context outer = enter_closure(checker, &formula->closure);
    if (formula->is_stage)
        checker->at.calls = NEW(checker->arena, CallChain, span, ast->name.text, outer.calls);
    Expr *value = read_value(checker, formula_body(checker, formula, indices),
                             indices + ast->indices.count, ast->results.items[0]->span);
    checker->at = outer;
    return value;
}

// Evaluates the body once, at indices of which nothing is known, to learn its type and rank.
static Field *formula_field(Checker *checker, Formula formula) {
    const AstFunction *ast = formula.ast;
    Shape shape = {0};
    Expr *indices[MAX_RANK];
    EACH (index, ast->indices) {
        append_axis(checker, index.span, &shape, NULL);
        indices[shape.rank - 1] = unknown_scalar(checker, TYPE_I64);
    }
    Block scratch = {0};
    Context outer = enter_closure(checker, &formula.closure);
    checker->at.block = &scratch;
    checker->at.probing = true;
    Value body = formula_body(checker, &formula, indices);
    checker->at = outer;
    if (body.field) {
        Shape rest = probed_shape(body.field);
        append_axes(checker, ast->name.span, &shape, &rest);
    }
    return field_new(checker,
                     (Field){value_type(body), shape, read_formula,
                             arena_copy(checker->arena, &formula, sizeof formula), ast->name.text});
}

Field *stage_field(Checker *checker, const AstFunction *stage) {
    return formula_field(checker, (Formula){stage, close_over(checker, stage, NULL), true});
}

Field *call_stencil(Checker *checker, Span span, const Function *stencil, Arguments arguments) {
    Context outer = enter_function(checker, span, stencil, arguments);
    Closure closure = {checker->at.scope, checker->at.calls, checker->at.call_depth};
    checker->at = outer;
    return formula_field(checker, (Formula){stencil->ast, closure, false});
}

static const Function *pick_stencil(Checker *checker, Span span, const Function *stencil,
                                    Arguments arguments) {
    if (!stencil->overload)
        return stencil;
    EACH (argument, arguments) {
        if (!argument.value.field)
            continue;
        const Function *match = find_overload(stencil, argument.value.field->shape.rank);
        if (!match)
            fail(checker, argument.span, "no stencil `%s` has %d indices", stencil->ast->name.text,
                 argument.value.field->shape.rank);
        return match;
    }
    fail(checker, span, "`%s` has several ranks, and no field argument picks one",
         stencil->ast->name.text);
}

static const char *mend_for_callee(const AstExpr *ast, Value callee) {
    // The library calls only what it should, so the fault is in its argument.
    if (ast->span.source->is_library)
        return "pass the name of a `fn` or a `stencil`, without calling it";
    return callee.field ? "a field is indexed with square brackets" : "to multiply, write `*`";
}

static Value evaluate_callee(Checker *checker, const AstExpr *ast) {
    bool declares_sizes = checker->at.declares_sizes;
    checker->at.declares_sizes = false;
    Value callee = evaluate(checker, ast);
    checker->at.declares_sizes = declares_sizes;
    const char *text = span_text(checker->arena, ast->span);
    if (callee.kind == VALUE_KERNEL)
        fail_with_help(checker, ast->span, "call it as a statement, and pass it a variable to fill",
                       "`%s` is a kernel, which gives no value", text);
    if (callee.kind != VALUE_FUNCTION && callee.kind != VALUE_BUILTIN)
        fail_with_help(checker, ast->span, mend_for_callee(ast, callee),
                       "`%s` is %s, not a function", text, describe_value(callee));
    return callee;
}

Values call(Checker *checker, const AstExpr *ast) {
    Value callee = evaluate_callee(checker, ast->base);
    Arguments arguments = evaluate_arguments(checker, ast->arguments);
    Values results = {0};
    if (callee.kind == VALUE_BUILTIN) {
        PUSH(checker->arena, results, call_builtin(checker, ast->span, callee.builtin, arguments));
    } else if (callee.function->ast->indices.count > 0) {
        const Function *stencil = pick_stencil(checker, ast->span, callee.function, arguments);
        PUSH(checker->arena, results,
             field_value(call_stencil(checker, ast->span, stencil, arguments)));
    } else {
        Context outer = enter_function(checker, ast->span, callee.function, arguments);
        results = run_body(checker, callee.function->ast);
        checker->at = outer;
    }
    return results;
}
