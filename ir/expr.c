// Symbols, and the constructors of everything but operators.
#include "ir/intern.h"
#include "ir/linear.h"
#include "ir/stage.h"

#include <string.h>

const char *const rule_names[RULE_COUNT] = {"none",  "constant", "periodic",
                                            "clamp", "mirror",   "symmetric"};

Symbol *symbol_new(Program *program, SymbolKind kind, const char *name, Type type) {
    return NEW(program->arena, Symbol, .program = program, .kind = kind, .name = name,
               .id = program->symbol_count++, .type = type);
}

Symbol *symbol_like(const Symbol *model, SymbolKind kind) {
    Symbol *symbol = symbol_new(model->program, kind, model->name, model->type);
    symbol->rank = model->rank;
    symbol->home = model->home;
    memcpy(symbol->extents, model->extents, sizeof symbol->extents);
    memcpy(symbol->cut, model->cut, sizeof symbol->cut);
    return symbol;
}

Symbol *index_new(const char *name, Expr *from, Expr *to) {
    Symbol *index = symbol_new(from->program, SYMBOL_INDEX, name, TYPE_I64);
    index->range = (Range){.from = from, .to = to, .step = expr_integer(from->program, 1)};
    return index;
}

static bool is_plain_bound(const Expr *bound) {
    return expr_is_closed(bound) && !bound->can_fail && !bound->reads_field;
}

bool range_is_fixed(const Symbol *index) {
    const Range *range = &index->range;
    return !range->space && !range->guard && expr_is_constant(range->step) &&
           is_plain_bound(range->from) && is_plain_bound(range->to);
}

bool range_is_box(const Symbol *index) {
    return range_is_fixed(index) && expr_equals(index->range.step, 1);
}

Expr *range_count(const Range *range) {
    Expr *last = expr_offset(expr_binary(OP_SUB, range->to, range->from), -1);
    return expr_offset(expr_binary(OP_FLOOR_DIV, last, range->step), 1);
}

Expr *range_size(const Range *range) {
    return expr_binary(OP_MAX, range_count(range), expr_integer(range->from->program, 0));
}

int64_t range_constant_count(const Range *range) {
    int64_t length = 0;
    if (range->space || range->guard || !expr_is_constant(range->from) ||
        !expr_is_constant(range->to) || !expr_is_constant(range->step) ||
        __builtin_sub_overflow(range->to->value.i, range->from->value.i, &length))
        return -1;
    return length <= 0 ? 0 : (length - 1) / range->step->value.i + 1;
}

Expr *range_nth(const Range *range, int64_t steps) {
    steps = range->reverse ? range_constant_count(range) - 1 - steps : steps;
    return expr_offset(range->from, steps * range->step->value.i);
}

bool symbols_contain(Symbols symbols, const Symbol *symbol) {
    EACH (member, symbols)
        if (member == symbol)
            return true;
    return false;
}

bool symbols_add(Symbols *symbols, Symbol *symbol) {
    if (symbols_contain(*symbols, symbol))
        return false;
    PUSH(symbol->program->arena, *symbols, symbol);
    return true;
}

Expr *expr_constant(Program *program, Type type, Number value) {
    return intern(program, (Expr){.kind = EXPR_CONSTANT, .type = type, .value = value});
}

Expr *expr_number(Program *program, Type type, int64_t value) {
    return expr_constant(program, type, number_convert((Number){.i = value}, TYPE_I64, type));
}

Expr *expr_integer(Program *program, int64_t value) {
    return expr_number(program, TYPE_I64, value);
}

Expr *expr_bool(Program *program, bool value) {
    return expr_number(program, TYPE_BOOL, value);
}

Expr *expr_of(Symbol *symbol) {
    return intern(symbol->program,
                  (Expr){.kind = EXPR_READ, .type = symbol->type, .symbol = symbol});
}

Expr *boundary_beyond(int end, Expr *index, Expr *extent) {
    return end == 0 ? expr_binary(OP_LT, index, expr_integer(index->program, 0))
                    : expr_binary(OP_GE, index, extent);
}

Expr *expr_inside(Expr *index, Expr *extent) {
    return expr_binary(OP_AND, expr_binary(OP_GE, index, expr_integer(index->program, 0)),
                       expr_binary(OP_LT, index, extent));
}

Expr *boundary_fold(const End ends[2], Expr *index, Expr *extent) {
    Expr *folded[2];
    for (int end = 0; end < 2; end++) {
        Rule rule = ends[end].rule;
        Op op = (Op)(OP_PERIODIC + (rule - RULE_PERIODIC));
        folded[end] = rule >= RULE_PERIODIC ? expr_binary(op, index, extent) : NULL;
    }
    if (folded[0] && folded[1])
        return expr_select(boundary_beyond(0, index, extent), folded[0], folded[1]);
    return folded[0] ? folded[0] : folded[1] ? folded[1] : index;
}

static Expr *table_element(Symbol *table, Expr *const *indices) {
    int64_t offset = 0;
    for (int axis = 0; axis < table->rank; axis++) {
        if (!expr_equals(expr_inside(indices[axis], table->extents[axis]), true) ||
            !expr_is_constant(indices[axis]))
            return NULL;
        offset = offset * table->extents[axis]->value.i + indices[axis]->value.i;
    }
    return expr_constant(table->program, table->type, table->data[offset]);
}

Expr *expr_read(Symbol *symbol, Expr *const *indices, const Boundary *boundary) {
    Expr *element = symbol->kind == SYMBOL_TABLE ? table_element(symbol, indices) : NULL;
    if (element)
        return element;
    int rank = symbol->rank;
    Expr *operands[3 * MAX_RANK];
    Expr read = {.kind = EXPR_READ, .type = symbol->type, .symbol = symbol, .operands = operands};
    for (int axis = 0; axis < rank; axis++) {
        operands[axis] = indices[axis];
        for (int side = 0; boundary && side < 2; side++) {
            End end = boundary->ends[axis][side];
            if (expr_equals(boundary_beyond(side, indices[axis], symbol->extents[axis]), false))
                end.rule = RULE_NONE;
            read.rules[axis][side] = (uint8_t)end.rule;
            read.has_rules |= end.rule != RULE_NONE;
            operands[rank + 2 * axis + side] = end.rule == RULE_CONSTANT
                                                   ? expr_convert(end.fill, symbol->type)
                                                   : expr_number(symbol->program, symbol->type, 0);
        }
    }
    read.count = read.has_rules ? 3 * rank : rank;
    return intern(symbol->program, read);
}

static Boundary boundary_with_operands(const Expr *read, Expr *const *operands) {
    Boundary boundary = {0};
    int rank = read->symbol->rank;
    for (int axis = 0; read->has_rules && axis < rank; axis++) {
        for (int side = 0; side < 2; side++) {
            Rule rule = read->rules[axis][side];
            Expr *fill = rule == RULE_CONSTANT ? operands[rank + 2 * axis + side] : NULL;
            boundary.ends[axis][side] = (End){rule, fill};
        }
    }
    return boundary;
}

Boundary read_boundary(const Expr *read) {
    return boundary_with_operands(read, read->operands);
}

Expr *read_without_rules(const Expr *read) {
    Symbol *symbol = read->symbol;
    Boundary boundary = read_boundary(read);
    Expr *indices[MAX_RANK] = {0};
    for (int axis = 0; axis < symbol->rank; axis++)
        indices[axis] =
            boundary_fold(boundary.ends[axis], read->operands[axis], symbol->extents[axis]);
    return read_or_fill(read, expr_read(symbol, indices, NULL));
}

Expr *read_or_fill(const Expr *read, Expr *value) {
    const Symbol *symbol = read->symbol;
    Boundary boundary = read_boundary(read);
    for (int axis = 0; axis < symbol->rank; axis++)
        for (int end = 0; end < 2; end++)
            if (boundary.ends[axis][end].rule == RULE_CONSTANT)
                value =
                    expr_select(boundary_beyond(end, read->operands[axis], symbol->extents[axis]),
                                boundary.ends[axis][end].fill, value);
    return value;
}

Expr *expr_convert(Expr *value, Type type) {
    if (value->type == type)
        return value;
    if (expr_is_constant(value))
        return expr_constant(value->program, type, number_convert(value->value, value->type, type));
    if (value->kind == EXPR_CONVERT) {
        Expr *inner = value->operands[0];
        bool lost_nothing =
            inner->type == TYPE_F32 || (value->type == TYPE_I64 && !type_is_float(inner->type));
        if (lost_nothing)
            return expr_convert(inner, type);
    }
    return intern(value->program,
                  (Expr){.kind = EXPR_CONVERT, .type = type, .count = 1, .operands = &value});
}

Expr *expr_select(Expr *condition, Expr *then, Expr *otherwise) {
    Type type =
        then->type == otherwise->type ? then->type : type_promote(then->type, otherwise->type);
    Expr *operands[] = {condition, expr_convert(then, type), expr_convert(otherwise, type)};
    if (expr_is_constant(condition))
        return operands[condition->value.i ? 1 : 2];
    if (operands[1] == operands[2] && !condition->can_fail)
        return operands[1];
    if (type == TYPE_BOOL && expr_equals(then, true) && expr_equals(otherwise, false))
        return condition;
    return intern(condition->program,
                  (Expr){.kind = EXPR_SELECT, .type = type, .count = 3, .operands = operands});
}

Expr *expr_check(Expr *value, Expr *condition, Expr *extent, const Site *site) {
    if (expr_equals(condition, true))
        return value;
    return intern(value->program, (Expr){.kind = EXPR_CHECK,
                                         .type = value->type,
                                         .site = site,
                                         .count = 3,
                                         .operands = (Expr *[]){value, condition, extent}});
}

// A loop along the space already knows the position of its current point.
static Symbol *known_position(const Space *space, Expr *const *indices, int axis) {
    const Symbol *index = expr_symbol(indices[axis]);
    if (!index || index->range.space != space)
        return NULL;
    for (int other = 0; other < space->rank; other++)
        if (index->range.line[other] != (other == axis ? NULL : indices[other]))
            return NULL;
    return index->range.position;
}

Expr *expr_find(Space *space, Expr *const *indices) {
    for (int axis = 0; axis < space->rank; axis++) {
        Symbol *position = known_position(space, indices, axis);
        if (position)
            return expr_of(position);
    }
    return intern(indices[0]->program, (Expr){.kind = EXPR_FIND,
                                              .type = TYPE_I64,
                                              .space = space,
                                              .count = space->rank,
                                              .operands = (Expr **)indices});
}

Expr *expr_block(Block body, Expr *result) {
    if (body.count == 0)
        return result;
    return intern(result->program, (Expr){.kind = EXPR_BLOCK,
                                          .type = result->type,
                                          .body = body,
                                          .count = 1,
                                          .operands = &result});
}

Expr *expr_rebuild(Expr *expr, Expr *const *operands) {
    if (expr->count == 0)
        return expr;
    switch (expr->kind) {
    case EXPR_READ: {
        Boundary boundary = boundary_with_operands(expr, operands);
        return expr_read(expr->symbol, operands, expr->has_rules ? &boundary : NULL);
    }
    case EXPR_OP:
        return expr_op(expr->op, operands[0], expr->count > 1 ? operands[1] : NULL,
                       expr->count > 2 ? operands[2] : NULL);
    case EXPR_CONVERT: return expr_convert(operands[0], expr->type);
    case EXPR_SELECT: return expr_select(operands[0], operands[1], operands[2]);
    case EXPR_CHECK: return expr_check(operands[0], operands[1], operands[2], expr->site);
    case EXPR_FIND: return expr_find(expr->space, operands);
    default: return expr_block(expr->body, operands[0]);
    }
}

bool expr_may_divide_by_zero(const Expr *expr) {
    bool divides = expr_is_op(expr, OP_FLOOR_DIV) || expr_is_op(expr, OP_MOD) ||
                   (expr->kind == EXPR_OP && op_is_boundary(expr->op));
    return divides && expr->type == TYPE_I64 && expr->operands[1]->least <= 0 &&
           expr->operands[1]->most >= 0;
}

bool expr_reads_cell(const Expr *expr) {
    EACH (symbol, expr->varying)
        if (symbol->kind == SYMBOL_CELL)
            return true;
    return false;
}
