#include "sema/shapes.h"

#include "ir/linear.h"
#include "ir/print.h"
#include "sema/emit.h"
#include "sema/expressions.h"

#include <string.h>

bool is_shaped(const Shape *shape) {
    for (int axis = 0; axis < shape->rank; axis++)
        if (!shape->extents[axis])
            return false;
    return true;
}

int64_t constant_volume(const Shape *shape) {
    int64_t volume = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        const Expr *extent = shape->extents[axis];
        if (!extent || !expr_is_constant(extent) ||
            __builtin_mul_overflow(volume, extent->value.i, &volume))
            return -1;
    }
    return volume;
}

bool is_sparse_line(const Shape *shape) {
    for (int axis = 0; shape->space && axis < shape->space->rank; axis++)
        if (shape->line[axis])
            return true;
    return false;
}

bool in_space(const Shape *shape, int axis) {
    return shape->space && axis >= shape->space_axis &&
           axis < shape->space_axis + shape->space->rank;
}

static void require_equal_extents(Checker *checker, Span span, int axis, Expr *a, Expr *b) {
    if (same_extent(a, b))
        return;
    const char *left = expr_text(a);
    const char *right = expr_text(b);
    Expr *equal = expr_binary(OP_EQ, a, b);
    bool two_sets = expr_symbol(a) && a->symbol->is_set && expr_symbol(b) && b->symbol->is_set;
    if (expr_equals(equal, false) || two_sets)
        fail_with_help(checker, span, "write the indices out to say which points meet",
                       "the shapes differ: axis %d has extent %s on one side and %s on the other",
                       axis, left, right);
    require_sizes(checker, span, equal,
                  arena_printf(checker->arena,
                               "the shapes differ on axis %d: %s is {}, but %s is {}", axis, left,
                               right),
                  (Expr *[]){a, b});
}

static bool same_points(const Shape *a, const Shape *b) {
    return a->space == b->space && a->space_axis == b->space_axis &&
           memcmp(a->line, b->line, sizeof a->line) == 0;
}

Shape join_shapes(Checker *checker, Span span, const Shape *a, const Shape *b) {
    if (a->rank != b->rank)
        fail_with_help(checker, span, "write the indices out, as in `a[j, i] + b[i]`",
                       "the ranks differ: one field has %d axes and the other %d", a->rank,
                       b->rank);
    Shape joined = is_shaped(a) ? *a : *b;
    for (int axis = 0; axis < a->rank; axis++) {
        if (a->extents[axis] && b->extents[axis])
            require_equal_extents(checker, span, axis, a->extents[axis], b->extents[axis]);
        joined.extents[axis] = a->extents[axis] ? a->extents[axis] : b->extents[axis];
    }
    if (is_shaped(a) && is_shaped(b) && !same_points(a, b))
        joined.space = NULL;
    return joined;
}

void append_axis(Checker *checker, Span span, Shape *shape, Expr *extent) {
    if (shape->rank == MAX_RANK)
        fail(checker, span, "a field has at most %d axes", MAX_RANK);
    shape->extents[shape->rank++] = extent;
}

void append_axes(Checker *checker, Span span, Shape *shape, const Shape *more) {
    if (more->space && shape->space)
        fail(checker, span, "a field runs over at most one sparse space");
    if (more->space) {
        shape->space = more->space;
        shape->space_axis = shape->rank + more->space_axis;
        memcpy(shape->line, more->line, sizeof shape->line);
    }
    for (int axis = 0; axis < more->rank; axis++)
        append_axis(checker, span, shape, more->extents[axis]);
}

void storage_indices(const Shape *shape, Expr *const *indices, Expr *position, Expr **stored) {
    for (int axis = 0; axis < shape->rank; axis++)
        if (!in_space(shape, axis) || axis == shape->space_axis)
            *stored++ = in_space(shape, axis) ? position : indices[axis];
}

Symbol *storage_symbol(Checker *checker, SymbolKind kind, const char *name, Type type,
                       const Shape *shape) {
    Symbol *symbol = symbol_new(checker->program, kind, name, type);
    symbol->rank = shape->rank - (shape->space ? shape->space->rank - 1 : 0);
    storage_indices(shape, shape->extents, shape->space ? expr_of(shape->space->points) : NULL,
                    symbol->extents);
    return symbol;
}

Type resolve_scalar_type(Checker *checker, AstName name) {
    Type type = TYPE_F64;
    if (!type_from_name(name.text, &type))
        fail_with_help(checker, name.span,
                       "the types are f32, f64, u8, i16, u16, i32, i64 and bool",
                       "unknown type `%s`", name.text);
    return type;
}

static void append_grid(Checker *checker, Span span, Grid *axes, const Grid *grid) {
    int first = axes->shape.rank;
    append_axes(checker, span, &axes->shape, &grid->shape);
    for (int axis = 0; axis < grid->shape.rank; axis++) {
        for (int end = 0; end < 2; end++) {
            axes->walls.at[first + axis][end] = grid->walls.at[axis][end];
            axes->walls.at[first + axis][end].axis += first;
        }
    }
}

void add_type_axis(Checker *checker, Grid *axes, const AstExpr *ast) {
    Value value = evaluate(checker, ast);
    if (value.grid && !(value.grid->space && value.grid->space->is_map)) {
        append_grid(checker, ast->span, axes, value.grid);
        return;
    }
    Expr *extent = as_integer(checker, ast->span, value, "an extent");
    if (expr_is_constant(extent) && (extent->value.i < 0 || extent->value.i > MAX_EXTENT))
        fail(checker, ast->span, "an extent lies between 0 and 2**48, but this is %s",
             expr_text(extent));
    append_axis(checker, ast->span, &axes->shape, pin(checker, ast->span, "extent", extent));
}

FieldType resolve_type(Checker *checker, const AstType *ast) {
    FieldType type = {.scalar = resolve_scalar_type(checker, ast->scalar)};
    EACH (axis, ast->axes)
        add_type_axis(checker, &type.axes, axis);
    return type;
}

void require_valid_extents(Checker *checker, Span span, const char *name, const Shape *shape) {
    for (int axis = 0; axis < shape->rank; axis++) {
        Expr *extent = shape->extents[axis];
        require_sizes(
            checker, span, expr_binary(OP_GE, extent, expr_integer(checker->program, 0)),
            arena_printf(checker->arena, "axis %d of `%s` would have extent {}", axis, name),
            &extent);
    }
}

static Symbol *set_within(Expr *index, int choices) {
    index = expr_unchecked(index);
    if (index->kind != EXPR_SELECT || choices == 0)
        return index->kind == EXPR_READ ? index->symbol->set : NULL;
    Symbol *set = set_within(index->operands[1], choices - 1);
    return set && set == set_within(index->operands[2], choices - 1) ? set : NULL;
}

Symbol *element_set(Expr *index) {
    enum { MAX_NESTED_CHOICES = 8 }; // each may double the walk
    return set_within(index, MAX_NESTED_CHOICES);
}

void check_set(Checker *checker, Span span, const char *name, Expr *index, Expr *extent) {
    const Symbol *given = element_set(index);
    const Symbol *wanted = expr_symbol(extent);
    if (given && wanted && wanted->is_set && given != wanted)
        fail_with_help(checker, span, "go from one set to the other through a `map`",
                       "`%s` takes an element of `%s` here, but this is an element of `%s`", name,
                       wanted->name, given->name);
}
