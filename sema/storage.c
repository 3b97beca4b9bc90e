#include "sema/storage.h"

#include "ir/linear.h"
#include "sema/boundaries.h"
#include "sema/domains.h"
#include "sema/emit.h"
#include "sema/expressions.h"
#include "sema/shapes.h"
#include "sema/variables.h"

#include <string.h>

// Up to this many elements, a field that is named inside a stage stays a formula.
enum { MAX_ELEMENTS_IN_REGISTERS = 32 };

Symbol *storage_to_read(Checker *checker, const Field *field, Expr *const *indices, Span span) {
    return field->snapshot ? snapshot_symbol(checker, field->snapshot, indices, span)
                           : field->symbol;
}

static Expr *read_stored(Checker *checker, const Field *field, Expr *const *indices, Span span) {
    Symbol *symbol = storage_to_read(checker, field, indices, span);
    const Shape *shape = &field->shape;
    if (!shape->space)
        return expr_read(symbol, indices, NULL);
    Expr *position = expr_find(shape->space, indices + shape->space_axis);
    Expr *stored[MAX_RANK];
    storage_indices(shape, indices, position, stored);
    return expr_select(expr_binary(OP_GE, position, expr_integer(checker->program, 0)),
                       expr_read(symbol, stored, NULL),
                       expr_number(checker->program, field->type, 0));
}

Field *stored_field(Checker *checker, const char *name, Symbol *symbol, const Shape *shape,
                    const Walls *walls) {
    return field_new(checker, (Field){symbol->type, *shape, read_stored, .name = name,
                                      .walls = walls, .symbol = symbol});
}

Field *snapshot_field(Checker *checker, Snapshot *snapshot) {
    const Variable *variable = snapshot->variable;
    return field_new(checker, (Field){variable->type, variable->shape, read_stored,
                                      .name = variable->name.text, .walls = variable->walls,
                                      .snapshot = snapshot});
}

Expr *stored_as(Checker *checker, Span span, const char *name, Expr *value, Type type) {
    if (type == TYPE_BOOL && value->type != TYPE_BOOL)
        fail_with_help(checker, span, "compare it, as in `x != 0`",
                       "`%s` holds bool, and a number is no bool", name);
    if (!type_is_float(type) && type_is_float(value->type))
        fail_with_help(
            checker, span,
            arena_printf(checker->arena,
                         "cast it with `%s(...)`, which truncates, or let `%s` hold floats",
                         type_info[type].name, name),
            "`%s` holds %s, but this is a float", name, type_info[type].name);
    return expr_convert(value, type);
}

void check_fits(Checker *checker, Span span, Value value, const Shape *shape) {
    require_data(checker, span, value);
    if (value.field && shape->rank == 0)
        fail_with_help(checker, span, "index it, or reduce it as in `sum(...)`",
                       "a scalar is needed here, but this is a field");
    if (value.field)
        join_shapes(checker, span, shape, &value.field->shape);
}

// The symbol that already holds exactly this, if there is one.
static Symbol *own_storage(Value value, Type type, const Shape *shape) {
    const Field *field = value.field;
    if (!field || field->type != type || field->shape.space != shape->space ||
        (shape->space && field->shape.space_axis != shape->space_axis))
        return NULL;
    for (int axis = 0; axis < shape->rank; axis++)
        if (!field->shape.extents[axis] ||
            !same_extent(field->shape.extents[axis], shape->extents[axis]))
            return NULL;
    Symbol *symbol = field->snapshot ? settled_symbol(field->snapshot) : field->symbol;
    return symbol && symbol->kind == SYMBOL_VALUE ? symbol : NULL;
}

static void fill_cell(Checker *checker, Span span, Symbol *cell, Value value, const Shape *shape) {
    Domain domain = {0};
    Expr *indices[MAX_RANK] = {0};
    Expr *stored[MAX_RANK];
    domain_add_shape(checker, span, &domain, shape, indices, NULL);
    storage_indices(shape, indices,
                    shape->space ? expr_find(shape->space, indices + shape->space_axis) : NULL,
                    stored);
    Block body = {0};
    Block *outer = open_block(checker, &body);
    Expr *element = read_value(checker, value, indices, span);
    PUSH(checker->arena, body,
         stmt_write(span, cell, stored, OP_NONE,
                    stored_as(checker, span, cell->name, element, cell->type)));
    close_block(checker, outer);
    emit_loop(checker, span, &domain, false, body);
}

Symbol *materialise(Checker *checker, Span span, const char *name, Value value, Type type,
                    const Shape *shape) {
    check_fits(checker, span, value, shape);
    Symbol *cell = storage_symbol(checker, SYMBOL_CELL, name, type, shape);
    if (in_stage(checker)) {
        Expr *first = value.field ? expr_number(checker->program, type, 0)
                                  : stored_as(checker, span, name, value.scalar, type);
        emit_cell(checker, span, cell, first);
        if (value.field)
            fill_cell(checker, span, cell, value, shape);
        return cell;
    }
    Symbol *own = own_storage(value, type, shape);
    if (own)
        return own;
    Node stage = {.kind = NODE_STAGE, .span = span};
    PUSH(checker->arena, stage.outputs, (Output){cell, symbol_like(cell, SYMBOL_VALUE), NULL});
    Block *outer = open_block(checker, &stage.statements);
    fill_cell(checker, span, cell, value, shape);
    close_block(checker, outer);
    return emit_node(checker, stage)->outputs.items[0].result;
}

Shape storable_shape(Shape shape) {
    if (is_sparse_line(&shape))
        shape.space = NULL;
    memset(shape.line, 0, sizeof shape.line);
    return shape;
}

static Expr *read_formula(Checker *checker, const Field *field, Expr *const *indices, Span span) {
    return expr_convert(read_value(checker, *(const Value *)field->data, indices, span),
                        field->type);
}

// Whether the value is small and cheap enough to need no memory, and no write can change it.
static bool stays_a_formula(Checker *checker, Span span, const char *name, Value value, Type type,
                            const Shape *shape) {
    int64_t volume = constant_volume(shape);
    if (!in_stage(checker) || shape->space || volume < 0 || volume > MAX_ELEMENTS_IN_REGISTERS)
        return false;
    Domain domain = {0};
    Expr *indices[MAX_RANK] = {0};
    domain_add_shape(checker, span, &domain, shape, indices, NULL);
    Expr *sample = stored_as(checker, span, name, read_value(checker, value, indices, span), type);
    return !expr_reads_cell(sample) && !sample->has_block;
}

Field *name_field(Checker *checker, Span span, const char *name, Value value, Type type,
                  Shape shape, const Walls *walls) {
    check_fits(checker, span, value, &shape);
    if (stays_a_formula(checker, span, name, value, type, &shape))
        return field_new(checker,
                         (Field){type, shape, read_formula,
                                 arena_copy(checker->arena, &value, sizeof value), name, walls});
    const Field *field = value.field;
    if (in_stage(checker) && own_storage(value, type, &shape)) {
        Field *alias = field_new(checker, *field);
        alias->name = name;
        alias->walls = walls;
        return alias;
    }
    return stored_field(checker, name, materialise(checker, span, name, value, type, &shape),
                        &shape, walls);
}

static Expr *read_line(Checker *checker, const Field *field, Expr *const *indices, Span span) {
    const Shape *shape = &field->shape;
    Expr *point[MAX_RANK];
    for (int own = 0, axis = shape->space_axis; own < shape->space->rank; own++)
        point[own] = shape->line[own] ? shape->line[own] : indices[axis++];
    Expr *is_point =
        expr_binary(OP_GE, expr_find(shape->space, point), expr_integer(checker->program, 0));
    return expr_select(is_point, read_field(checker, field->data, indices, span),
                       expr_number(checker->program, field->type, 0));
}

Field *name_line(Checker *checker, Span span, const char *name, const Field *line) {
    Shape shape = line->shape;
    Site site = {.kind = SITE_READ, .span = span, .name = shape.space->name};
    for (; site.axis < shape.space->rank; site.axis++)
        if (shape.line[site.axis])
            shape.line[site.axis] =
                checked_index(checker, site, shape.line[site.axis], shape.space->extents[site.axis],
                              (bool[]){true, true});
    return field_new(checker, (Field){line->type, shape, read_line, line, name, &no_walls});
}
