#include "ir/lanes.h"

bool varies_in_lanes(const Symbol *index, const Expr *expr) {
    EACH (symbol, expr->varying)
        if (symbol == index || (symbol->kind == SYMBOL_CELL && symbol->rank == 0))
            return true;
    return false;
}

static bool rises_by_one(const Symbol *index, const Expr *expr) {
    bool is_sum = expr_is_op(expr, OP_ADD);
    for (int side = 0; side <= is_sum && (is_sum || expr_is_op(expr, OP_SUB)); side++)
        if (!varies_in_lanes(index, expr->operands[1 - side]))
            return rises_by_one(index, expr->operands[side]);
    return expr_symbol(expr) == index;
}

bool is_contiguous(const Symbol *index, const Symbol *field, Expr *const *subscripts) {
    for (int axis = 0; axis < field->rank - 1; axis++)
        if (varies_in_lanes(index, subscripts[axis]))
            return false;
    return rises_by_one(index, subscripts[field->rank - 1]);
}

Contents certain_values(Arena *arena, Block body) {
    Contents certain = contents_new(arena);
    EACH (stmt, body)
        if (stmt->kind != STMT_LOOP && stmt->value)
            add_unconditional(&certain, stmt->value, NULL);
    return certain;
}
