#include "sema/fields.h"

#include "sema/boundaries.h"
#include "sema/emit.h"
#include "sema/expressions.h"
#include "sema/shapes.h"

#include <string.h>

// One read, remembered so that a chain of formulas costs its number of points, not of paths.
typedef struct {
    const Field *field;
    Expr *indices[MAX_RANK];
    int epoch, in_rule;
} ReadKey;

typedef struct {
    Expr *result;
    int clock;
} Remembered;

static guint hash_read(gconstpointer pointer) {
    const ReadKey *key = pointer;
    guint hash = g_direct_hash(key->field) + (guint)key->epoch;
    for (int axis = 0; axis < key->field->shape.rank; axis++)
        hash = hash * 1000003 + (guint)key->indices[axis]->id;
    return hash;
}

static gboolean equal_reads(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(ReadKey)) == 0;
}

static Expr *read_once(Checker *checker, const Field *field, Expr *const *indices, Span span) {
    if (!checker->reads)
        checker->reads = arena_adopt(checker->arena, g_hash_table_new(hash_read, equal_reads),
                                     (GDestroyNotify)g_hash_table_unref);
    ReadKey key = {.field = field, .epoch = checker->epoch, .in_rule = checker->at.in_rule};
    memcpy(key.indices, indices, (size_t)field->shape.rank * sizeof(Expr *));
    const Remembered *known = g_hash_table_lookup(checker->reads, &key);
    if (known && (known->clock == checker->clock || !expr_reads_cell(known->result)))
        return known->result;
    Block block = {0};
    Block *outer = open_block(checker, &block);
    Expr *result = expr_convert(field->recipe(checker, field, indices, span), field->type);
    close_block(checker, outer);
    result = expr_block(block, result);
    g_hash_table_insert(checker->reads, arena_copy(checker->arena, &key, sizeof key),
                        NEW(checker->arena, Remembered, result, checker->clock));
    return result;
}

Expr *read_field(Checker *checker, const Field *field, Expr *const *indices, Span span) {
    if (checker->at.probing && !field->symbol)
        return unknown_scalar(checker, field->type);
    descend(checker, span);
    Expr *element = field->walls ? read_within_walls(checker, field, indices, span)
                                 : read_once(checker, field, indices, span);
    ascend(checker);
    return element;
}

Expr *read_value(Checker *checker, Value value, Expr *const *indices, Span span) {
    return value.field ? read_field(checker, value.field, indices, span) : value.scalar;
}

Field *field_new(Checker *checker, Field field) {
    return arena_copy(checker->arena, &field, sizeof field);
}

Expr *checked_index(Checker *checker, Site site, Expr *index, Expr *extent, const bool open[2]) {
    Expr *inside = expr_bool(checker->program, true);
    if (open[1])
        inside = expr_binary(OP_LT, index, extent);
    if (open[0])
        inside = expr_binary(OP_AND, expr_binary(OP_GE, index, expr_integer(checker->program, 0)),
                             inside);
    return expr_equals(inside, true) ? index
                                     : expr_check(index, inside, extent, site_here(checker, site));
}

// The shape that the fields among the values share; rank 0 if there are none.
static Shape common_shape(Checker *checker, Span span, Values values) {
    Shape shape = {0};
    EACH (value, values) {
        if (value.field)
            shape = shape.rank == 0 ? value.field->shape
                                    : join_shapes(checker, span, &shape, &value.field->shape);
    }
    return shape;
}

static Values pin_values(Checker *checker, Span span, Values values) {
    Values pinned = {0};
    EACH (value, values)
        PUSH(checker->arena, pinned, pin_value(checker, span, value));
    return pinned;
}

typedef struct {
    Combiner *combine;
    const void *how;
    Values operands;
    Span span;
} Lifted;

static Expr *read_lifted(Checker *checker, const Field *field, Expr *const *indices, Span span) {
    const Lifted *lifted = field->data;
    Exprs operands = {0};
    EACH (operand, lifted->operands)
        PUSH(checker->arena, operands, read_value(checker, operand, indices, span));
    return lifted->combine(checker, lifted->span, lifted->how, operands);
}

Value lift(Checker *checker, Span span, Combiner *combine, const void *how, Values operands) {
    Exprs samples = {0};
    EACH (operand, operands) {
        require_data(checker, span, operand);
        PUSH(checker->arena, samples,
             operand.field ? unknown_scalar(checker, operand.field->type) : operand.scalar);
    }
    Shape shape = common_shape(checker, span, operands);
    Expr *sample = combine(checker, span, how, samples);
    if (shape.rank == 0)
        return scalar_value(sample);
    Lifted *lifted =
        NEW(checker->arena, Lifted, combine, how, pin_values(checker, span, operands), span);
    return field_value(field_new(checker, (Field){sample->type, shape, read_lifted, lifted}));
}

typedef struct {
    const Field *whole;
    Expr *fixed[MAX_RANK];
} Slice;

static Expr *read_slice(Checker *checker, const Field *field, Expr *const *indices, Span span) {
    const Slice *slice = field->data;
    Expr *all[MAX_RANK];
    for (int axis = 0; axis < slice->whole->shape.rank; axis++)
        all[axis] = slice->fixed[axis] ? slice->fixed[axis] : *indices++;
    return read_field(checker, slice->whole, all, span);
}

// The part of a sparse space that a slice still runs over.
static void slice_space(const Shape *whole, Expr *const *fixed, Shape *part) {
    int axis = whole->space_axis;
    for (int before = 0; before < whole->space_axis; before++)
        part->space_axis += fixed[before] == NULL;
    for (int own = 0; own < whole->space->rank; own++) {
        part->line[own] = whole->line[own] ? whole->line[own] : fixed[axis++];
        if (!part->line[own])
            part->space = whole->space;
    }
}

Field *slice_field(Checker *checker, const Field *field, Expr *const *indices) {
    Slice *slice = NEW(checker->arena, Slice, .whole = field);
    Shape shape = {0};
    for (int axis = 0; axis < field->shape.rank; axis++) {
        slice->fixed[axis] = indices[axis];
        if (!indices[axis])
            shape.extents[shape.rank++] = field->shape.extents[axis];
    }
    if (field->shape.space)
        slice_space(&field->shape, indices, &shape);
    return field_new(checker, (Field){field->type, shape, read_slice, slice, field->name});
}

static Expr *read_stack(Checker *checker, const Field *field, Expr *const *indices, Span span) {
    const Values *items = field->data;
    Site site = {.kind = SITE_READ, .span = span, .name = field->name};
    Expr *index =
        checked_index(checker, site, indices[0], field->shape.extents[0], (bool[]){true, true});
    if (expr_is_constant(index))
        return read_value(checker, items->items[index->value.i], indices + 1, span);
    Expr *result = NULL;
    for (int i = items->count - 1; i >= 0; i--) {
        Expr *item = read_value(checker, items->items[i], indices + 1, span);
        Expr *is_it = expr_binary(OP_EQ, index, expr_integer(checker->program, i));
        result = expr_select(is_it, expr_convert(item, field->type),
                             result ? result : expr_number(checker->program, field->type, 0));
    }
    return result;
}

Field *stack_values(Checker *checker, Span span, Values items) {
    if (items.count == 0)
        fail(checker, span, "a list needs at least one item");
    Type type = value_type(require_data(checker, span, items.items[0]));
    EACH (item, items)
        if (value_type(require_data(checker, span, item)) != type)
            type = type_promote(type, value_type(item));
    Shape shape = {.rank = 1, .extents = {expr_integer(checker->program, items.count)}};
    Shape rest = common_shape(checker, span, items);
    append_axes(checker, span, &shape, &rest);
    Values pinned = pin_values(checker, span, items);
    return field_new(checker, (Field){type, shape, read_stack,
                                      arena_copy(checker->arena, &pinned, sizeof pinned), "[...]"});
}

typedef struct {
    Block block;
    const Field *field;
} Prepared;

static Expr *read_prepared(Checker *checker, const Field *field, Expr *const *indices, Span span) {
    const Prepared *prepared = field->data;
    return expr_block(prepared->block, read_field(checker, prepared->field, indices, span));
}

Field *field_after_block(Checker *checker, Block block, const Field *field) {
    return field_new(checker, (Field){field->type, field->shape, read_prepared,
                                      NEW(checker->arena, Prepared, block, field), field->name});
}
