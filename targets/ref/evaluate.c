// Expressions.
#include "targets/ref/machine.h"

#include "targets/runtime/host.h"

void *element_at(const stn_field *field, const int64_t *indices) {
    int64_t offset = 0;
    for (int axis = 0; axis < field->rank; axis++) {
        // Sema has proved or checked this, and here a wrong proof shows at once.
        g_assert(indices[axis] >= 0 && indices[axis] < field->shape[axis]);
        offset += indices[axis] * field->stride[axis];
    }
    return (char *)field->data + offset * stn_type_bytes(field->type);
}

// Written apart from the rules that generated code uses, so that each checks the other.
static int64_t fold_index(Rule rule, int64_t index, int64_t extent) {
    int64_t period = rule == RULE_PERIODIC ? extent
                     : rule == RULE_MIRROR ? 2 * extent - 2
                                           : 2 * extent;
    if (rule == RULE_CLAMP || period == 0)
        return index < 0 ? 0 : extent - 1;
    index = (index % period + period) % period;
    return index < extent ? index : period - index - (rule == RULE_SYMMETRIC);
}

static Number read_table(Machine *machine, const Symbol *table, const int64_t *indices) {
    int64_t offset = 0;
    for (int axis = 0; axis < table->rank; axis++)
        offset = offset * evaluate_expr(machine, table->extents[axis]).i + indices[axis];
    return table->data[offset];
}

static Number read_element(Machine *machine, Expr *read) {
    const Symbol *symbol = read->symbol;
    int64_t indices[MAX_RANK] = {0};
    for (int axis = 0; axis < symbol->rank; axis++)
        indices[axis] = evaluate_expr(machine, read->operands[axis]).i;
    for (int axis = symbol->rank - 1; read->has_rules && axis >= 0; axis--) {
        int64_t extent = evaluate_expr(machine, symbol->extents[axis]).i;
        if (indices[axis] >= 0 && indices[axis] < extent)
            continue;
        End end = read_boundary(read).ends[axis][indices[axis] >= 0];
        if (end.rule == RULE_CONSTANT)
            return evaluate_expr(machine, end.fill);
        g_assert(end.rule != RULE_NONE);
        indices[axis] = fold_index(end.rule, indices[axis], extent);
    }
    if (symbol->kind == SYMBOL_TABLE)
        return read_table(machine, symbol, indices);
    const stn_field *field = symbol->kind == SYMBOL_ENTRIES
                                 ? &stn_spaces(machine->context)[symbol->space->index].values
                                 : &slot_of(machine, symbol)->field;
    return (Number){stn_load(field->type, element_at(field, indices)).i};
}

static Number read_symbol(Machine *machine, Expr *read) {
    const Symbol *symbol = read->symbol;
    if (symbol->kind == SYMBOL_POINTS)
        return (Number){stn_spaces(machine->context)[symbol->space->index].count};
    return symbol->rank > 0 ? read_element(machine, read) : slot_of(machine, symbol)->scalar;
}

int64_t sparse_row(Machine *machine, const Space *space, Expr *const *indices) {
    int64_t row = 0;
    for (int axis = 0; axis < space->rank - 1; axis++)
        row = row * evaluate_expr(machine, space->extents[axis]).i +
              evaluate_expr(machine, indices[axis]).i;
    return row;
}

static Number check(Machine *machine, const Expr *expr) {
    Number value = evaluate_expr(machine, expr->operands[0]);
    if (evaluate_expr(machine, expr->operands[1]).i)
        return value;
    Arena *arena = machine->program->arena;
    const Site *site = expr->site;
    long long extent = evaluate_expr(machine, expr->operands[2]).i;
    const char *format = arena_printf(arena, "%%s: %s", site_format(arena, site));
    proceed(machine, stn_fail(machine->context, abi_status(site), format,
                              span_place(arena, site->span), (long long)value.i, extent));
    return value;
}

static Number compute(Machine *machine, Expr *expr) {
    Expr *const *operands = expr->operands;
    Number values[3] = {0};
    switch (expr->kind) {
    case EXPR_READ: return read_symbol(machine, expr);
    case EXPR_OP:
        for (int i = 0; i < expr->count; i++)
            values[i] = evaluate_expr(machine, operands[i]);
        return op_evaluate(expr->op, operands[0]->type, values);
    case EXPR_CONVERT:
        return number_convert(evaluate_expr(machine, operands[0]), operands[0]->type, expr->type);
    case EXPR_SELECT:
        return evaluate_expr(machine, operands[evaluate_expr(machine, operands[0]).i ? 1 : 2]);
    case EXPR_CHECK: return check(machine, expr);
    case EXPR_FIND:
        return (Number){stn_find(&stn_spaces(machine->context)[expr->space->index],
                                 sparse_row(machine, expr->space, operands),
                                 evaluate_expr(machine, operands[expr->count - 1]).i)};
    case EXPR_BLOCK: execute_block(machine, expr->body); return evaluate_expr(machine, operands[0]);
    default: return expr->value;
    }
}

static bool is_fresh(Machine *machine, const Expr *expr, const Cached *cached) {
    for (int i = 0; i < expr->varying.count; i++)
        if (slot_of(machine, expr->varying.items[i])->changed > cached->time)
            return false;
    return cached->time >= machine->node_began;
}

Number evaluate_expr(Machine *machine, Expr *expr) {
    if (expr->count == 0)
        return compute(machine, expr);
    Cached *cached = &machine->cache[expr->id];
    if (!is_fresh(machine, expr, cached)) {
        cached->value = compute(machine, expr);
        cached->time = machine->time;
    }
    return cached->value;
}
