#include "sema/spaces.h"

#include "sema/boundaries.h"
#include "sema/declarations.h"
#include "sema/domains.h"
#include "sema/emit.h"
#include "sema/expressions.h"
#include "sema/kernel.h"
#include "sema/storage.h"

#include <string.h>

static Space *space_new(Checker *checker, const AstDecl *declaration, Grid *grid) {
    Program *program = checker->program;
    EACH (other, program->spaces)
        if (other->name == grid->name)
            fail(checker, declaration->name.span,
                 "another file also declares `%s`, and the host binds spaces by name", grid->name);
    grid->space = NEW(checker->arena, Space, .name = grid->name, .doc = declaration->doc,
                      .index = program->spaces.count, .rank = grid->shape.rank);
    memcpy(grid->space->extents, grid->shape.extents, sizeof grid->space->extents);
    PUSH(checker->arena, program->spaces, grid->space);
    return grid->space;
}

static Value space_value(const Grid *grid, Field *field) {
    return (Value){.kind = VALUE_FIELD, .field = field, .grid = grid};
}

Value check_map(Checker *checker, const AstDecl *declaration) {
    Grid *grid = declared_axes(checker, declaration);
    Value target = look_up(checker, declaration->target);
    Symbol *set = target.scalar ? expr_symbol(target.scalar) : NULL;
    if (!set || !set->is_set)
        fail(checker, declaration->target.span, "a map leads to a set, and `%s` is none",
             declaration->target.text);
    Space *map = space_new(checker, declaration, grid);
    map->is_map = true;
    map->optional = declaration->optional;
    map->entries = storage_symbol(checker, SYMBOL_ENTRIES, grid->name, TYPE_I64, &grid->shape);
    map->entries->space = map;
    map->entries->set = set;
    return space_value(grid,
                       stored_field(checker, grid->name, map->entries, &grid->shape, &no_walls));
}

static Expr *read_membership(Checker *checker, const Field *field, Expr *const *indices,
                             Span span) {
    (void)span;
    return expr_binary(OP_GE, expr_find((Space *)field->data, indices),
                       expr_integer(checker->program, 0));
}

// A space without values is a dense field of bools, in which any constant rule gives false.
static Field *membership_field(Checker *checker, const Grid *grid) {
    Walls *walls = arena_copy(checker->arena, &grid->walls, sizeof(Walls));
    for (int axis = 0; axis < grid->shape.rank; axis++)
        for (int end = 0; end < 2; end++)
            if (walls->at[axis][end].end.rule == RULE_CONSTANT)
                walls->at[axis][end].end.fill = expr_bool(checker->program, false);
    Shape dense = grid->shape;
    dense.space = NULL;
    return field_new(checker,
                     (Field){TYPE_BOOL, dense, read_membership, grid->space, grid->name, walls});
}

static Stmt *point_statement(Checker *checker, const AstDecl *declaration, const Space *space) {
    Stmt *point = NEW(checker->arena, Stmt, .kind = STMT_POINT, .span = declaration->name.span);
    if (declaration->point.count != space->rank)
        fail(checker, declaration->name.span, "`%s` has %d axes, but its points have %d indices",
             space->name, space->rank, declaration->point.count);
    for (int axis = 0; axis < space->rank; axis++) {
        const AstExpr *ast = declaration->point.items[axis];
        Expr *index = as_integer(checker, ast->span, evaluate_guarded(checker, ast), "an index");
        Site site = {.kind = SITE_WRITE, .span = ast->span, .name = space->name, .axis = axis};
        check_set(checker, ast->span, space->name, index, space->extents[axis]);
        PUSH(checker->arena, point->subscripts,
             checked_index(checker, site, index, space->extents[axis], (bool[]){true, true}));
    }
    return point;
}

static Kernel *deriving_kernel(Checker *checker, const AstDecl *declaration, const Space *space) {
    if (declaration->value_type.text)
        fail_with_help(checker, declaration->value_type.span,
                       arena_printf(checker->arena,
                                    "declare a field over it, as in `var a: f64[%s]`", space->name),
                       "a derived space has no values");
    Signature *signature = signature_new(checker, declaration->name, NULL);
    checker->at.region = &signature->ir->body;
    Node stage = {NODE_STAGE, declaration->name.span};
    Block *outer = open_block(checker, &stage.statements);
    Domain domain = resolve_domain(checker, &declaration->domain);
    Block body = {0};
    PUSH(checker->arena, body, point_statement(checker, declaration, space));
    emit_loop(checker, stage.span, &domain, true, body);
    close_block(checker, outer);
    emit_node(checker, stage);
    PUSH(checker->arena, checker->kernels, signature);
    return signature->ir;
}

Value check_sparse(Checker *checker, const AstDecl *declaration) {
    Grid *grid = declared_axes(checker, declaration);
    Space *space = space_new(checker, declaration, grid);
    grid->shape.space = space;
    space->points = symbol_new(checker->program, SYMBOL_POINTS, grid->name, TYPE_I64);
    space->points->space = space;
    bool has_set = false;
    for (int axis = 0; axis < space->rank; axis++)
        has_set |= expr_symbol(space->extents[axis]) && space->extents[axis]->symbol->is_set;
    space->is_matrix = space->rank == 2 && declaration->axes.count == 2 &&
                       (has_set || declaration->value_type.text);
    if (declaration->point.count > 0)
        space->derive = deriving_kernel(checker, declaration, space);
    if (!declaration->value_type.text)
        return space_value(grid, membership_field(checker, grid));
    space->entries =
        storage_symbol(checker, SYMBOL_ENTRIES, grid->name,
                       resolve_scalar_type(checker, declaration->value_type), &grid->shape);
    space->entries->space = space;
    return space_value(
        grid, stored_field(checker, grid->name, space->entries, &grid->shape, &grid->walls));
}
