#include "targets/cuda/arguments.h"

#include "targets/c/results.h"

void add_argument(Writer *host, Arguments *arguments, const char *type, const char *name,
                  const char *value) {
    PUSH(host->arena, *arguments, (Argument){type, name, value});
}

static void add_field(Writer *host, Arguments *arguments, const Symbol *field) {
    const char *name = name_of(field);
    const char *pointer =
        text(host, "%s%s *", field->kind == SYMBOL_CELL ? "" : "const ", c_type(field->type));
    const char *whole =
        field->kind == SYMBOL_ENTRIES
            ? text(host, "context->device->space_copies[%d].space.values", field->space->index)
            : name;
    add_argument(host, arguments, text(host, "%s__restrict__", pointer), name,
                 text(host, "(%s)%s.data", pointer, whole));
    for (int axis = 0; field->kind != SYMBOL_ENTRIES && axis < field->rank - 1; axis++)
        add_argument(host, arguments, "int64_t", text(host, "%s_stride%d", name, axis),
                     text(host, "%s.stride[%d]", name, axis));
}

void add_captures(Writer *host, Arguments *arguments, Symbols captures) {
    EACH (symbol, captures) {
        int slot = result_slot(host->unit, symbol);
        if (symbol->rank > 0)
            add_field(host, arguments, symbol);
        else if (slot < 0)
            add_argument(host, arguments, c_type(symbol->type), name_of(symbol), name_of(symbol));
        else
            PUSH(host->arena, *arguments,
                 (Argument){"const stn_scalar *", text(host, "%s_place", name_of(symbol)),
                            text(host, "stn_result_place(context, %d)", slot), symbol});
    }
}

const char *parameter_list(Writer *writer, Arguments arguments) {
    GString *list = arena_string(writer->arena);
    EACH (argument, arguments)
        g_string_append_printf(list, "%s\n    STN_LOCAL %s %s", list->len ? "," : "", argument.type,
                               argument.name);
    return list->str;
}

const char *value_list(Writer *writer, Arguments arguments) {
    GString *list = arena_string(writer->arena);
    EACH (argument, arguments)
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", argument.value);
    return list->str;
}

const char *result_value(Writer *writer, const Symbol *result, const char *place) {
    return text(writer, "(%s)%s->f", c_type(result->type), place);
}
