#include "targets/c/captures.h"

Symbols find_captures(Contents *contents, Symbols own) {
    Symbols captures = {0};
    EACH (cell, own)
        if (cell->rank > 0)
            symbols_add(&captures, cell);
    EACH (expr, contents->exprs) {
        Symbol *symbol = expr->kind == EXPR_READ ? expr->symbol : NULL;
        if (!symbol || symbol->kind == SYMBOL_INDEX || symbol->kind == SYMBOL_CELL ||
            symbol->kind == SYMBOL_TABLE || symbol->kind == SYMBOL_POINTS)
            continue;
        symbols_add(&captures, symbol);
        for (int axis = 1; symbol->kind == SYMBOL_ENTRIES && axis < symbol->rank; axis++)
            contents_add_expr(contents, symbol->extents[axis]);
    }
    return captures;
}

const char *capture_list(Writer *writer, Symbols captures, const char *last) {
    const char *list = "spaces";
    EACH (symbol, captures)
        list = symbol->kind == SYMBOL_ENTRIES
                   ? text(writer, "%s, &spaces[%d].values", list, symbol->space->index)
                   : text(writer, "%s, &%s", list, name_of(symbol));
    line(writer, "const void *const captured[] = {%s, %s};", list, last);
    return "captured";
}

static void unpack_field(Writer *writer, const Symbol *field, int slot) {
    const char *name = name_of(field);
    const char *source = text(writer, "((const stn_field *)captured[%d])", slot);
    line(writer, "STN_LOCAL %s%s *const STN_RESTRICT %s = (%s *)%s->data;",
         field->kind == SYMBOL_CELL ? "" : "const ", c_type(field->type), name, c_type(field->type),
         source);
    for (int axis = 0; field->kind != SYMBOL_ENTRIES && axis < field->rank - 1; axis++)
        line(writer, "STN_LOCAL const int64_t %s_stride%d = %s->stride[%d];", name, axis, source,
             axis);
}

void unpack_captures(Writer *writer, Symbols captures) {
    line(writer, "STN_LOCAL const stn_space *const spaces = (const stn_space *)captured[0];");
    for (int i = 0; i < captures.count; i++) {
        const Symbol *symbol = captures.items[i];
        const char *type = c_type(symbol->type);
        if (symbol->rank > 0)
            unpack_field(writer, symbol, i + 1);
        else
            line(writer, "STN_LOCAL const %s %s = *(const %s *)captured[%d];", type,
                 name_of(symbol), type, i + 1);
    }
}
