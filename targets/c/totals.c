#include "targets/c/totals.h"

#include "targets/c/scalars.h"
#include "targets/runtime/nest.h"

G_STATIC_ASSERT((int)MAX_TOTALS == (int)STN_MAX_TOTALS);

const char *total_entry(Writer *writer, const Total *total) {
    Type type = total->cell->type;
    return text(writer, "{%s, %s, %s}", combiner_constant(total->combiner),
                type_is_float(type) ? "true" : "false",
                scalar_initialiser(writer, type, print_scalar(writer, total_identity(total))));
}

const char *totals_entry(Writer *writer, Totals totals) {
    const char *list = "";
    EACH_REF (total, totals)
        list = text(writer, "%s%s, ", list, total_entry(writer, total));
    if (totals.count == 0)
        return "{0, NULL}";
    line(writer, "const stn_total totals[] = {%s};", list);
    return text(writer, "{%d, totals}", totals.count);
}

const char *pack_scalars(Writer *writer, Symbols scalars) {
    const char *values = "";
    EACH (cell, scalars)
        values =
            text(writer, "%s%s, ", values, scalar_initialiser(writer, cell->type, name_of(cell)));
    if (scalars.count == 0)
        return "NULL";
    line(writer, "stn_scalar scalars[] = {%s};", values);
    return "scalars";
}

void unpack_scalars(Writer *writer, Symbols scalars, bool declares) {
    for (int i = 0; i < scalars.count; i++) {
        const Symbol *cell = scalars.items[i];
        line(writer, "%s%s%s = (%s)scalars[%d].%c;", declares ? c_type(cell->type) : "",
             declares ? " " : "", name_of(cell), c_type(cell->type), i,
             type_is_float(cell->type) ? 'f' : 'i');
    }
}
