#include "sema/boundaries.h"

#include "sema/calls.h"
#include "sema/emit.h"
#include "sema/expressions.h"
#include "sema/mends.h"
#include "sema/scope.h"
#include "sema/shapes.h"
#include "sema/storage.h"

#include <math.h>
#include <string.h>

const Walls no_walls;

static const char rules_help[] =
    "a rule is periodic, clamp, mirror, symmetric, constant(v), none, or a stencil";

static const Function *user_stencil(Checker *checker, AstName name) {
    if (!is_declared(checker, name))
        return NULL;
    Value value = look_up(checker, name);
    return value.kind == VALUE_FUNCTION && value.function->ast->indices.count > 0 ? value.function
                                                                                  : NULL;
}

static const char *mend_for_unknown_rule(Checker *checker, AstName name) {
    const char *use =
        is_declared(checker, name) ? NULL : mend_for_missing_use(checker->arena, name.text);
    if (use)
        return use;
    const char *similar = closest_name(name.text, rule_names, RULE_COUNT);
    return similar ? arena_printf(checker->arena, "did you mean `%s`?", similar) : rules_help;
}

static End builtin_end(Checker *checker, AstName name, Arguments arguments) {
    Rule rule = 0;
    while (rule < RULE_COUNT && strcmp(name.text, rule_names[rule]) != 0)
        rule++;
    if (rule == RULE_COUNT) {
        fail_with_help(checker, name.span, mend_for_unknown_rule(checker, name),
                       "`%s` is no boundary rule", name.text);
    }
    if (arguments.count != (rule == RULE_CONSTANT))
        fail(checker, name.span, "`%s` takes %s", name.text,
             rule == RULE_CONSTANT ? "one value, as in `constant(0)`" : "no arguments");
    if (rule != RULE_CONSTANT)
        return (End){rule, NULL};
    Argument fill = arguments.items[0];
    Expr *value = as_scalar(checker, fill.span, fill.value, "the value of `constant`");
    return (End){rule, pin(checker, fill.span, "wall", value)};
}

// The field, then the rule's own arguments.
static Arguments stencil_arguments(Checker *checker, const Wall *wall, Field *field) {
    Arguments arguments = {0};
    PUSH(checker->arena, arguments, (Argument){NULL, wall->span, field_value(field)});
    EACH (argument, wall->arguments)
        PUSH(checker->arena, arguments, argument);
    return arguments;
}

static Wall resolve_wall(Checker *checker, const AstExpr *ast, int rank) {
    const AstExpr *head = ast->kind == AST_CALL ? ast->base : ast;
    if (head->kind != AST_NAME)
        fail_with_help(checker, ast->span, rules_help, "this is no boundary rule");
    AstName name = {head->text, head->span};
    Wall wall = {.span = ast->span, .arguments = evaluate_arguments(checker, ast->arguments)};
    const Function *stencil = user_stencil(checker, name);
    if (!stencil) {
        wall.end = builtin_end(checker, name, wall.arguments);
        return wall;
    }
    wall.rank = find_overload(stencil, rank) ? rank : 1;
    wall.stencil = find_overload(stencil, wall.rank);
    if (!wall.stencil)
        fail(checker, ast->span, "as a rule, `%s` needs one index%s", name.text,
             rank > 1 ? arena_printf(checker->arena, " or %d", rank) : "");
    match_arguments(checker, ast->span, wall.stencil->ast, stencil_arguments(checker, &wall, NULL));
    return wall;
}

// One rule, or a pair for the two ends.
static void resolve_ends(Checker *checker, const AstExpr *ast, int rank, Wall ends[2]) {
    if (ast->kind == AST_PAIR && ast->operands.count != 2)
        fail(checker, ast->span, "an axis has two ends, so this takes two rules");
    bool pair = ast->kind == AST_PAIR;
    ends[0] = resolve_wall(checker, pair ? ast->operands.items[0] : ast, rank);
    ends[1] = pair ? resolve_wall(checker, ast->operands.items[1], rank) : ends[0];
}

const Walls *resolve_rule(Checker *checker, const AstExpr *rule, int rank) {
    if (rank == 0)
        fail(checker, rule->span, "a scalar has no boundary");
    if (rule->kind == AST_ARRAY && rule->operands.count != rank)
        fail(checker, rule->span, "a list needs one rule for each axis: %d, not %d", rank,
             rule->operands.count);
    Walls *walls = NEW_ARRAY(checker->arena, Walls, 1);
    for (int axis = 0; axis < rank; axis++) {
        if (rule->kind == AST_ARRAY)
            resolve_ends(checker, rule->operands.items[axis], rank, walls->at[axis]);
        else if (axis == 0)
            resolve_ends(checker, rule, rank, walls->at[0]);
        else
            memcpy(walls->at[axis], walls->at[0], sizeof walls->at[0]);
        for (int end = 0; end < 2; end++)
            walls->at[axis][end].axis = walls->at[axis][end].rank == 1 ? axis : 0;
    }
    return walls;
}

// A read in the course of being resolved, last axis first.
typedef struct {
    const Field *field;
    Span span;
    Expr *indices[MAX_RANK];
} Read;

// A grid's `constant(0)` serves fields of every type over it.
static Expr *fill_for(Checker *checker, const Read *read, const Wall *wall) {
    Expr *fill = wall->end.fill;
    Type type = read->field->type;
    if (!expr_is_constant(fill) || type_is_float(type))
        return stored_as(checker, wall->span, read->field->name, fill, type);
    if (type == TYPE_BOOL)
        return expr_binary(OP_NE, fill, expr_integer(checker->program, 0));
    if (type_is_float(fill->type) && fill->value.f == rint(fill->value.f))
        fill = expr_unary(OP_TRUNCATE, fill);
    return stored_as(checker, wall->span, read->field->name, fill, type);
}

static Expr *beyond(const Read *read, int axis, int end) {
    return boundary_beyond(end, read->indices[axis], read->field->shape.extents[axis]);
}

// Checks the ends without a rule, and that a rule that repeats the field has something to repeat.
static Expr *guard_axis(Checker *checker, const Read *read, int axis) {
    const Wall *walls = read->field->walls->at[axis];
    Expr *extent = read->field->shape.extents[axis];
    Site site = {.kind = SITE_READ, .span = read->span, .name = read->field->name, .axis = axis};
    bool open[2];
    bool repeats = false;
    for (int end = 0; end < 2; end++) {
        open[end] = !walls[end].stencil && walls[end].end.rule == RULE_NONE;
        repeats |=
            walls[end].end.rule >= RULE_PERIODIC && !expr_equals(beyond(read, axis, end), false);
    }
    if (!read->field->symbol || read->field->symbol->kind == SYMBOL_VALUE)
        site.lacks_rule = read->field;
    Expr *index = checked_index(checker, site, read->indices[axis], extent, open);
    if (!repeats)
        return index;
    site.lacks_rule = NULL;
    Expr *has_elements = expr_binary(OP_GT, extent, expr_integer(checker->program, 0));
    return expr_check(index, has_elements, extent, site_here(checker, site));
}

// What a stencil rule sees: the field along its axes, and only inside them.
static Field *view_for_rule(Checker *checker, const Read *read, const Wall *wall) {
    Walls *walls = arena_copy(checker->arena, read->field->walls, sizeof(Walls));
    memset(walls->at[wall->axis], 0, (size_t)wall->rank * sizeof walls->at[0]);
    Field *inside = field_new(checker, *read->field);
    inside->walls = walls;
    Expr *fixed[MAX_RANK];
    for (int axis = 0; axis < inside->shape.rank; axis++)
        fixed[axis] =
            axis >= wall->axis && axis < wall->axis + wall->rank ? NULL : read->indices[axis];
    return wall->rank == inside->shape.rank ? inside : slice_field(checker, inside, fixed);
}

static Expr *ask_stencil(Checker *checker, const Read *read, const Wall *wall) {
    Arguments arguments = stencil_arguments(checker, wall, view_for_rule(checker, read, wall));
    bool was_in_rule = checker->at.in_rule;
    checker->at.in_rule = true;
    const Field *outside = call_stencil(checker, wall->span, wall->stencil, arguments);
    if (outside->shape.rank != wall->rank)
        fail(checker, wall->span, "a rule must give a scalar at each index");
    Expr *value = read_field(checker, outside, read->indices + wall->axis, read->span);
    checker->at.in_rule = was_in_rule;
    return stored_as(checker, wall->span, read->field->name, value, read->field->type);
}

static bool same_stencil(const Wall *a, const Wall *b) {
    return a->stencil && a->stencil == b->stencil && a->axis == b->axis &&
           a->arguments.items == b->arguments.items;
}

// One stencil for both ends of several axes is asked once. Returns the first of those axes.
static int first_axis_of_seam(const Read *read, int axis) {
    const Walls *walls = read->field->walls;
    const Wall *wall = &walls->at[axis][1];
    int first = axis + 1;
    while (first > 0 && same_stencil(&walls->at[first - 1][0], wall) &&
           same_stencil(&walls->at[first - 1][1], wall))
        first--;
    return first;
}

static Expr *resolve_axes(Checker *checker, Read read, int axis);

static Expr *resolve_seam(Checker *checker, const Read *read, int first, int last) {
    Expr *inside = expr_bool(checker->program, true);
    for (int axis = first; axis <= last; axis++)
        inside = expr_binary(OP_AND, inside,
                             expr_inside(read->indices[axis], read->field->shape.extents[axis]));
    Expr *value = resolve_axes(checker, *read, first - 1);
    if (expr_equals(inside, true))
        return value;
    return expr_select(inside, value, ask_stencil(checker, read, &read->field->walls->at[last][0]));
}

static Expr *resolve_axes(Checker *checker, Read read, int axis) {
    if (axis < 0)
        return read.field->recipe(checker, read.field, read.indices, read.span);
    int first = first_axis_of_seam(&read, axis);
    if (first <= axis)
        return resolve_seam(checker, &read, first, axis);
    const Wall *walls = read.field->walls->at[axis];
    Read folded = read;
    folded.indices[axis] =
        boundary_fold((End[]){walls[0].end, walls[1].end}, guard_axis(checker, &read, axis),
                      read.field->shape.extents[axis]);
    Expr *value = resolve_axes(checker, folded, axis - 1);
    for (int end = 0; end < 2; end++) {
        Expr *outside = beyond(&read, axis, end);
        if (walls[end].end.rule == RULE_CONSTANT && !expr_equals(outside, false))
            value = expr_select(outside, fill_for(checker, &read, &walls[end]), value);
        else if (walls[end].stencil && !expr_equals(outside, false))
            value = expr_select(outside, ask_stencil(checker, &read, &walls[end]), value);
    }
    return value;
}

// Built-in rules on a dense, stored field stay on the read, where the passes can see them.
static bool rules_fit_a_read(const Read *read) {
    const Field *field = read->field;
    for (int axis = 0; axis < field->shape.rank; axis++)
        for (int end = 0; end < 2; end++)
            if (field->walls->at[axis][end].stencil && !expr_equals(beyond(read, axis, end), false))
                return false;
    return (field->symbol || field->snapshot) && !field->shape.space;
}

static Expr *read_with_rules(Checker *checker, const Read *read) {
    const Field *field = read->field;
    Boundary boundary = {0};
    Expr *indices[MAX_RANK];
    for (int axis = 0; axis < field->shape.rank; axis++) {
        indices[axis] = guard_axis(checker, read, axis);
        for (int end = 0; end < 2; end++) {
            const Wall *wall = &field->walls->at[axis][end];
            if (expr_equals(beyond(read, axis, end), false))
                continue;
            boundary.ends[axis][end] = wall->end;
            if (wall->end.rule == RULE_CONSTANT)
                boundary.ends[axis][end].fill = fill_for(checker, read, wall);
        }
    }
    return expr_read(storage_to_read(checker, field, read->indices, read->span), indices,
                     &boundary);
}

Expr *read_within_walls(Checker *checker, const Field *field, Expr *const *indices, Span span) {
    Read read = {.field = field, .span = span};
    for (int axis = 0; axis < field->shape.rank; axis++) {
        check_set(checker, span, field->name, indices[axis], field->shape.extents[axis]);
        read.indices[axis] = indices[axis];
    }
    return rules_fit_a_read(&read) ? read_with_rules(checker, &read)
                                   : resolve_axes(checker, read, field->shape.rank - 1);
}
