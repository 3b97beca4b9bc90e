#include "targets/c/results.h"

int result_slot(const Unit *unit, const Symbol *scalar) {
    return unit->results ? GPOINTER_TO_INT(g_hash_table_lookup(unit->results, scalar)) - 1 : -1;
}

void take_result(Writer *host, const Symbol *cell, int slot) {
    if (type_is_float(cell->type) && !cell->program->distribution) // ranks combine it on the host
        g_hash_table_insert(host->unit->results, (void *)cell, GINT_TO_POINTER(slot + 1));
    else
        line(host, "%s = %s;", name_of(cell), fetch_result(host, cell, slot));
}

bool rename_result(Unit *unit, const Symbol *target, const Expr *value) {
    const Symbol *cell = expr_symbol(value);
    int slot = cell && cell->kind == SYMBOL_CELL ? result_slot(unit, cell) : -1;
    if (slot >= 0)
        g_hash_table_insert(unit->results, (void *)target, GINT_TO_POINTER(slot + 1));
    return slot >= 0;
}

const char *fetch_result(Writer *host, const Symbol *scalar, int slot) {
    const char *name = fresh_name(host, "fetched");
    line(host, "stn_scalar %s;", name);
    try_call(host, "stn_fetch_result(context, %d, &%s)", slot, name);
    return text(host, "((%s)%s.%c)", c_type(scalar->type), name,
                type_is_float(scalar->type) ? 'f' : 'i');
}
