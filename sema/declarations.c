#include "sema/declarations.h"

#include "ir/print.h"
#include "sema/boundaries.h"
#include "sema/calls.h"
#include "sema/expressions.h"
#include "sema/kernel.h"
#include "sema/spaces.h"
#include "sema/storage.h"

enum { MAX_TABLE_ELEMENTS = 1 << 20, MAX_EXTENT_PARTS = 200 };

static const char *why_not_constant(const Expr *value) {
    if (value->has_block)
        return "a `var`, a loop or a very long reduction runs only in a kernel; use a `let` there";
    return value->can_fail ? "this may divide by zero or read outside a list"
                           : "sizes are known only when a kernel is called; use a `fn` or a `let`";
}

static Expr *require_constant(Checker *checker, Span span, Expr *value, const char *role) {
    if (!expr_is_constant(value))
        fail_with_help(checker, span, why_not_constant(value), "%s must be known at compile time",
                       role);
    return value;
}

Expr *constant_scalar(Checker *checker, const AstExpr *ast, const char *role) {
    return require_constant(checker, ast->span,
                            as_scalar(checker, ast->span, evaluate_guarded(checker, ast), role),
                            role);
}

static bool is_extent_part(const Expr *part) {
    if (part->kind != EXPR_OP)
        return expr_is_constant(part) || (expr_symbol(part) && part->symbol->kind == SYMBOL_SIZE);
    Op op = part->op;
    return part->type == TYPE_I64 &&
           (op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_NEG || op == OP_FLOOR_DIV ||
            op == OP_MOD || op == OP_MIN || op == OP_MAX);
}

// The host's tables spell a formula out, so a part counts each time that it is used.
static void check_extent_parts(Checker *checker, Span span, const Expr *part, int *count) {
    if (++*count > MAX_EXTENT_PARTS)
        fail(checker, span, "written out, this extent has more than %d parts", MAX_EXTENT_PARTS);
    if (!is_extent_part(part))
        fail_with_help(checker, span,
                       "use sizes and integers with + - *, min and max, and // or % by a constant",
                       "an extent here is no formula of sizes");
    for (int i = 0; i < part->count; i++)
        check_extent_parts(checker, span, part->operands[i], count);
}

void check_extent_formula(Checker *checker, Span span, Expr *extent) {
    check_extent_parts(checker, span, extent, &(int){0});
}

static void set_default(Checker *checker, Symbol *size, AstArgument axis) {
    Expr *value =
        as_integer(checker, axis.value->span,
                   scalar_value(constant_scalar(checker, axis.value, "a default")), "a size");
    if (value->value.i < 0)
        fail(checker, axis.value->span, "a size cannot be negative");
    if (size->default_value && size->default_value != value)
        fail(checker, axis.value->span, "`%s` already has the default %s", size->name,
             expr_text(size->default_value));
    size->default_value = value;
}

Grid *declared_axes(Checker *checker, const AstDecl *declaration) {
    Grid *grid = NEW_ARRAY(checker->arena, Grid, 1);
    grid->name = declaration->name.text;
    EACH (axis, declaration->axes) {
        AstExpr name = {.kind = AST_NAME, .span = axis.name.span, .text = axis.name.text};
        add_type_axis(checker, grid, axis.name.text ? &name : axis.value);
        Expr *extent = grid->shape.extents[grid->shape.rank - 1];
        check_extent_formula(checker, axis.value->span, extent);
        if (axis.name.text && (!expr_symbol(extent) || extent->symbol->name != axis.name.text))
            fail(checker, axis.name.span, "`%s` is no size, so it takes no default",
                 axis.name.text);
        if (axis.name.text)
            set_default(checker, extent->symbol, axis);
    }
    if (grid->shape.space || grid->shape.rank == 0)
        fail(checker, declaration->name.span, "`%s` needs axes, and none may be a sparse space",
             grid->name);
    return grid;
}

static Value check_grid(Checker *checker, const AstDecl *declaration) {
    Grid *grid = declared_axes(checker, declaration);
    if (declaration->rule)
        grid->walls = *resolve_rule(checker, declaration->rule, grid->shape.rank);
    if (checker->at.region->nodes.count > 0)
        fail_with_help(checker, declaration->name.span, "put the rule on a parameter or a `let`",
                       "a grid's rule may use only constants and sizes");
    return (Value){.kind = VALUE_GRID, .grid = grid};
}

static Value check_set_declaration(Checker *checker, const AstDecl *declaration) {
    Symbol *size = declare_size(checker, declaration->name.text);
    size->is_set = true;
    return scalar_value(expr_of(size));
}

static Value tabulate(Checker *checker, const AstDecl *declaration, const Field *field) {
    Span span = declaration->value->span;
    int64_t count = constant_volume(&field->shape);
    if (count <= 0 || count > MAX_TABLE_ELEMENTS)
        fail(checker, span, "a `const` field needs a constant shape of 1 to %d elements",
             MAX_TABLE_ELEMENTS);
    Number *data = NEW_ARRAY(checker->arena, Number, count);
    for (int64_t number = 0; number < count; number++) {
        Expr *indices[MAX_RANK];
        int64_t rest = number;
        for (int axis = field->shape.rank - 1; axis >= 0; axis--) {
            indices[axis] =
                expr_integer(checker->program, rest % field->shape.extents[axis]->value.i);
            rest /= field->shape.extents[axis]->value.i;
        }
        data[number] =
            require_constant(checker, span, read_field(checker, field, indices, span), "a `const`")
                ->value;
    }
    const char *name = declaration->name.text;
    Symbol *table = storage_symbol(checker, SYMBOL_TABLE, name, field->type, &field->shape);
    table->data = data;
    PUSH(checker->arena, checker->program->tables, table);
    return field_value(stored_field(checker, name, table, &field->shape, &no_walls));
}

static Value check_constant(Checker *checker, const AstDecl *declaration) {
    const AstExpr *ast = declaration->value;
    checker->at.in_const = true;
    Value value = require_data(checker, ast->span, evaluate_guarded(checker, ast));
    if (value.field)
        return tabulate(checker, declaration, value.field);
    return scalar_value(require_constant(checker, ast->span, value.scalar, "a `const`"));
}

static Value check_functions(Checker *checker, const Global *global) {
    Value value = {0};
    EACH (declaration, global->declarations)
        value = function_value(checker, declaration->function, checker->at.scope, value.function);
    return value;
}

static void check_global(Checker *checker, const void *subject) {
    Global *global = (Global *)subject;
    const AstDecl *declaration = global->declarations.items[0];
    switch (declaration->kind) {
    case DECL_GRID: global->value = check_grid(checker, declaration); break;
    case DECL_SET: global->value = check_set_declaration(checker, declaration); break;
    case DECL_MAP: global->value = check_map(checker, declaration); break;
    case DECL_SPARSE: global->value = check_sparse(checker, declaration); break;
    case DECL_CONST: global->value = check_constant(checker, declaration); break;
    case DECL_FUNCTION: global->value = check_functions(checker, global); break;
    default:
        global->value =
            (Value){.kind = VALUE_KERNEL, .kernel = check_signature(checker, declaration)};
    }
}

// Runs `work` as if at the top of the global's file.
static bool attempt_at_top(Checker *checker, void (*work)(Checker *, const void *),
                           Global *global) {
    const Context outer = checker->at;
    Signature *kernel = checker->kernel;
    Region region = {0};
    checker->at =
        (Context){.scope = {.globals = global->namespace}, .region = &region, .depth = outer.depth};
    checker->kernel = NULL;
    bool finished = attempt(checker, work, global);
    checker->at = outer;
    checker->kernel = kernel;
    return finished;
}

static void declare_sizes_in(Checker *checker, const AstExpr *extent) {
    if (extent->kind == AST_NAME && !find_global(checker, (AstName){extent->text, extent->span}))
        declare_size(checker, extent->text);
    EACH (argument, extent->arguments)
        declare_sizes_in(checker, argument.value);
    // A reduction's term has names of its own.
    for (int i = 0; extent->kind != AST_REDUCTION && i < extent->operands.count; i++)
        declare_sizes_in(checker, extent->operands.items[i]);
}

static void declare_axis_sizes(Checker *checker, const void *global) {
    EACH (axis, ((const Global *)global)->declarations.items[0]->axes) {
        AstExpr name = {.kind = AST_NAME, .span = axis.name.span, .text = axis.name.text};
        declare_sizes_in(checker, axis.name.text ? &name : axis.value);
    }
}

void declare_sizes_of(Checker *checker, Global *global) {
    attempt_at_top(checker, declare_axis_sizes, global);
}

Value global_value(Checker *checker, Global *global, Span use) {
    if (global->state == GLOBAL_CHECKING)
        fail(checker, use, "`%s` is defined in terms of itself",
             global->declarations.items[0]->name.text);
    if (global->state == GLOBAL_CHECKED)
        return global->value;
    global->state = GLOBAL_CHECKING;
    if (!attempt_at_top(checker, check_global, global))
        global->value = (Value){.kind = VALUE_FAULTY};
    const Grid *grid = global->value.grid;
    if (grid && !(grid->space && grid->space->is_map))
        PUSH(checker->arena, checker->grids, grid);
    global->state = GLOBAL_CHECKED;
    return global->value;
}
