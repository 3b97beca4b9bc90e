#include "sema/locals.h"

#include "sema/boundaries.h"
#include "sema/calls.h"
#include "sema/emit.h"
#include "sema/expressions.h"
#include "sema/scope.h"
#include "sema/shapes.h"
#include "sema/storage.h"
#include "sema/variables.h"

// What a local holds: its written type, or else its value's.
typedef struct {
    Type type;
    Shape shape;
    const Walls *walls;
} Layout;

static Layout layout_of(Checker *checker, const AstStmt *ast, const char *name, Value value) {
    if (ast->type.scalar.text) {
        FieldType type = resolve_type(checker, &ast->type);
        require_valid_extents(checker, ast->span, name, &type.axes.shape);
        return (Layout){type.scalar, type.axes.shape,
                        arena_copy(checker->arena, &type.axes.walls, sizeof(Walls))};
    }
    if (!value.field)
        return (Layout){value.scalar->type, {0}, &no_walls};
    if (!is_shaped(&value.field->shape))
        fail_with_help(checker, ast->span,
                       arena_printf(checker->arena, "give it a type, as in `%s: f64[Grid]`", name),
                       "`%s` needs a shape, and a stage or a stencil's result has none", name);
    bool copies_name = ast->value->kind == AST_NAME && value.field->walls;
    return (Layout){value.field->type, storable_shape(value.field->shape),
                    copies_name ? value.field->walls : &no_walls};
}

static Value let_value(Checker *checker, const AstStmt *ast, const char *name, Value value) {
    bool is_plain = !ast->type.scalar.text && !ast->rule;
    if (is_plain && !value.scalar && !(value.field && is_shaped(&value.field->shape)))
        return value;
    if (is_plain && value.field && is_sparse_line(&value.field->shape))
        return field_value(name_line(checker, ast->span, name, value.field));
    Layout layout = layout_of(checker, ast, name, require_data(checker, ast->span, value));
    if (ast->rule)
        layout.walls = resolve_rule(checker, ast->rule, layout.shape.rank);
    if (layout.shape.rank > 0)
        return field_value(
            name_field(checker, ast->span, name, value, layout.type, layout.shape, layout.walls));
    check_fits(checker, ast->span, value, &layout.shape);
    return scalar_value(pin(checker, ast->span, name,
                            stored_as(checker, ast->span, name, value.scalar, layout.type)));
}

void check_let(Checker *checker, const AstStmt *ast) {
    Values values = {0};
    if (ast->value->kind == AST_CALL)
        values = call(checker, ast->value);
    else
        PUSH(checker->arena, values, evaluate(checker, ast->value));
    if (values.count != ast->names.count)
        fail(checker, ast->span, "this gives %d %s, but the `let` names %d", values.count,
             values.count == 1 ? "value" : "values", ast->names.count);
    for (int i = 0; i < values.count; i++) {
        AstName name = ast->names.items[i];
        declare(checker, name, let_value(checker, ast, name.text, values.items[i]));
    }
}

static Value first_value(Checker *checker, const AstStmt *ast) {
    if (ast->value)
        return require_data(checker, ast->value->span, evaluate(checker, ast->value));
    if (!ast->type.scalar.text)
        fail(checker, ast->span, "`%s` needs a type or a first value", ast->names.items[0].text);
    return scalar_value(expr_bool(checker->program, false)); // stores as a zero of any type
}

void check_var(Checker *checker, const AstStmt *ast) {
    AstName name = ast->names.items[0];
    Value value = first_value(checker, ast);
    Layout layout = layout_of(checker, ast, name.text, value);
    if (layout.type == TYPE_WEAK)
        layout.type = TYPE_F64;
    if (ast->rule) {
        checker->at.in_var_rule = true;
        layout.walls = resolve_rule(checker, ast->rule, layout.shape.rank);
        checker->at.in_var_rule = false;
    }
    check_fits(checker, ast->span, value, &layout.shape);
    Expr *first =
        layout.shape.rank > 0
            ? expr_of(materialise(checker, ast->span, name.text, value, layout.type, &layout.shape))
            : stored_as(checker, ast->span, name.text, value.scalar, layout.type);
    declare_variable(checker, (Variable){name, layout.type, layout.shape, layout.walls}, first);
}
