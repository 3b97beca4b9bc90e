#include "sema/kernel.h"

#include "sema/boundaries.h"
#include "sema/calls.h"
#include "sema/declarations.h"
#include "sema/expressions.h"
#include "sema/scope.h"
#include "sema/statements.h"
#include "sema/storage.h"
#include "sema/syntax.h"
#include "sema/variables.h"

Signature *signature_new(Checker *checker, AstName name, const char *doc) {
    Kernel *ir = NEW(checker->arena, Kernel, .program = checker->program, .name = name.text,
                     .doc = doc, .span = name.span);
    return NEW(checker->arena, Signature, .ir = ir, .namespace = checker->at.scope.globals);
}

bool is_parameter(const Signature *kernel, const char *name) {
    for (int i = 0; kernel && i < kernel->ir->parameters.count; i++)
        if (kernel->ir->parameters.items[i].name == name)
            return true;
    return false;
}

static bool stands_in_extent(const AstFunction *kernel, const char *name) {
    EACH_REF (parameter, kernel->parameters)
        EACH (axis, parameter->type.axes)
            if (count_mentions(axis, name))
                return true;
    return false;
}

// An integer parameter gives the size of its name, if there is one. Returns that size.
static Symbol *size_given_by(Checker *checker, const AstFunction *kernel, const AstParameter *ast) {
    const char *name = ast->name.text;
    bool can_give = ast->intent == INTENT_IN && ast->type.axes.count == 0 &&
                    type_is_integer(resolve_scalar_type(checker, ast->type.scalar));
    if (can_give && (find_size(checker, name) || stands_in_extent(kernel, name)))
        return declare_size(checker, name);
    if (stands_in_extent(kernel, name) && !find_global(checker, ast->name))
        fail(checker, ast->name.span,
             "`%s` is a size, so as a parameter it must be an `in` integer", name);
    return NULL;
}

static Expr *default_value(Checker *checker, const AstParameter *ast, const FieldType *type) {
    if (ast->intent != INTENT_IN || type->axes.shape.rank > 0)
        fail(checker, ast->fallback->span, "only an `in` scalar has a default");
    Expr *value = constant_scalar(checker, ast->fallback, "a default");
    Expr *stored = stored_as(checker, ast->fallback->span, ast->name.text, value, type->scalar);
    if (type_is_integer(type->scalar) && stored->value.i != value->value.i)
        fail(checker, ast->fallback->span, "this default does not fit %s",
             type_info[type->scalar].name);
    return stored;
}

static Parameter check_parameter(Checker *checker, const AstParameter *ast, FieldType *type) {
    const Binding *size = find_local(checker, ast->name.text);
    checker->at.declares_sizes = true;
    *type = resolve_type(checker, &ast->type);
    checker->at.declares_sizes = false;
    for (int axis = 0; axis < type->axes.shape.rank; axis++)
        check_extent_formula(checker, ast->name.span, type->axes.shape.extents[axis]);
    Symbol *symbol = size ? size->value.scalar->symbol
                          : storage_symbol(checker, SYMBOL_VALUE, ast->name.text, type->scalar,
                                           &type->axes.shape);
    symbol->is_argument = !size;
    return (Parameter){ast->name.text, ast->doc,
                       ast->intent,    symbol,
                       type->scalar,   ast->fallback ? default_value(checker, ast, type) : NULL};
}

Signature *check_signature(Checker *checker, const AstDecl *declaration) {
    const AstFunction *ast = declaration->function;
    check_parameter_count(checker, ast);
    Signature *signature = signature_new(checker, declaration->name, declaration->doc);
    signature->ast = ast;
    signature->types = NEW_ARRAY(checker->arena, FieldType, ast->parameters.count);
    checker->kernel = signature;
    EACH_REF (parameter, ast->parameters) {
        Symbol *size = size_given_by(checker, ast, parameter);
        if (size)
            rebind(checker, parameter->name, scalar_value(expr_of(size)));
    }
    for (int i = 0; i < ast->parameters.count; i++)
        PUSH(checker->arena, signature->ir->parameters,
             check_parameter(checker, &ast->parameters.items[i], &signature->types[i]));
    PUSH(checker->arena, checker->kernels, signature);
    return signature;
}

static void declare_parameter(Checker *checker, const Signature *kernel, int i) {
    const Parameter *parameter = &kernel->ir->parameters.items[i];
    AstName name = kernel->ast->parameters.items[i].name;
    const Grid *axes = &kernel->types[i].axes;
    Symbol *symbol = parameter->symbol;
    if (parameter->intent == INTENT_IN) {
        declare(checker, name,
                symbol->rank > 0 ? field_value(stored_field(checker, name.text, symbol,
                                                            &axes->shape, &axes->walls))
                                 : scalar_value(expr_of(symbol)));
        return;
    }
    Expr *first = parameter->intent == INTENT_OUT ? expr_number(checker->program, symbol->type, 0)
                                                  : expr_of(symbol);
    if (parameter->intent == INTENT_OUT && symbol->rank > 0)
        first = expr_of(materialise(checker, name.span, name.text, scalar_value(first),
                                    symbol->type, &axes->shape));
    symbol->home = i + 1;
    declare_variable(checker, (Variable){name, symbol->type, axes->shape, &axes->walls, i + 1},
                     first);
}

static void apply_rule(Checker *checker, const AstParameter *ast, const FieldType *type) {
    const Walls *walls = resolve_rule(checker, ast->rule, type->axes.shape.rank);
    Value value = look_up(checker, ast->name);
    if (value.kind == VALUE_VARIABLE) {
        value.variable->walls = walls;
    } else {
        value.field = field_new(checker, *value.field);
        value.field->walls = walls;
        rebind(checker, ast->name, value);
    }
}

static bool names_a_field(const AstFunction *kernel, const AstExpr *rule) {
    EACH_REF (parameter, kernel->parameters)
        if (parameter->type.axes.count > 0 && count_mentions(rule, parameter->name.text))
            return true;
    return false;
}

// A rule may name any parameter, so one that names a field waits for the simpler rules.
static void apply_rules(Checker *checker, const Signature *kernel) {
    for (int late = 0; late < 2; late++) {
        for (int i = 0; i < kernel->ast->parameters.count; i++) {
            const AstParameter *parameter = &kernel->ast->parameters.items[i];
            if (parameter->rule && names_a_field(kernel->ast, parameter->rule) == late)
                apply_rule(checker, parameter, &kernel->types[i]);
        }
    }
}

void check_kernel_body(Checker *checker, const void *signature) {
    Signature *kernel = (Signature *)signature;
    const AstFunction *ast = kernel->ast;
    checker->kernel = kernel;
    checker->at.scope = (Scope){.globals = kernel->namespace};
    checker->at.region = &kernel->ir->body;
    for (int i = 0; i < ast->parameters.count; i++)
        declare_parameter(checker, kernel, i);
    apply_rules(checker, kernel);
    check_block(checker, ast->body);
    EACH (parameter, kernel->ir->parameters)
        if (parameter.intent != INTENT_IN)
            PUSH(checker->arena, kernel->ir->body.results,
                 find_variable(checker, parameter.name)->current);
}
