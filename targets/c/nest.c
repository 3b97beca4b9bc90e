#include "targets/c/nest.h"

#include "targets/c/captures.h"
#include "targets/c/scalars.h"
#include "targets/runtime/nest.h"

enum {
    INNER_LOOP_WEIGHT = 8, // a guess at the length of a loop whose range is not known beforehand
    LEAST_ROW_CHUNK =
        256, // a shorter piece of a row would share cache lines and defeat prefetching
};

G_STATIC_ASSERT((int)MAX_TOTALS == (int)STN_MAX_TOTALS);

static const char *member(const Symbol *cell) {
    return type_is_float(cell->type) ? "f" : "i";
}

static Symbols scalar_cells(const Nest *nest) {
    Symbols scalars = {0};
    EACH (cell, nest->cells)
        if (cell->rank == 0)
            symbols_add(&scalars, cell);
    return scalars;
}

static const char *define_body(Unit *unit, const Action *action, Symbols captures,
                               Symbols scalars) {
    Writer function = writer_new(unit);
    Writer *writer = &function;
    const char *name = text(writer, "stn_nest_%d", ++unit->functions);
    cite(writer, action->span);
    int mark = open_scope(writer, "STN_NEST_BODY(%s) ", name);
    unpack_captures(writer, captures);
    for (int i = 0; i < scalars.count; i++) {
        const Symbol *cell = scalars.items[i];
        line(writer, "%s %s = (%s)scalars[%d].%s;", c_type(cell->type), name_of(cell),
             c_type(cell->type), i, member(cell));
    }
    print_statements(writer, action->nest->statements, action->nest->split);
    for (int i = 0; i < scalars.count; i++)
        line(writer, "scalars[%d].%s = %s;", i, member(scalars.items[i]),
             name_of(scalars.items[i]));
    line(writer, "return STN_OK;");
    close_scope(writer, mark);
    writer_finish(writer);
    return name;
}

static const char *print_trips(Writer *writer, const Symbol *index) {
    const char *from = print_scalar(writer, index->range.from);
    return text(writer, "stn_trips(%s, %s, %s)", from, print_scalar(writer, index->range.to),
                print_scalar(writer, index->range.step));
}

static const char *print_totals(Writer *writer, const Nest *nest) {
    const char *list = "";
    EACH (total, nest->totals) {
        Type type = total.cell->type;
        Expr *identity =
            expr_constant(total.cell->program, type, op_identity(total.combiner, type));
        list = text(writer, "%s{%s, %s, %s}, ", list, combiner_constant(total.combiner),
                    type_is_float(type) ? "true" : "false",
                    scalar_initialiser(writer, type, print_scalar(writer, identity)));
    }
    return *list ? text(writer, "(const stn_total[]){%s}", list) : "NULL";
}

void print_nest(Writer *caller, const Action *action) {
    const Nest *nest = action->nest;
    Contents contents = block_contents(caller->arena, nest->statements);
    Symbols captures = find_captures(&contents, nest->cells);
    Symbols scalars = scalar_cells(nest);
    const char *body = define_body(caller->unit, action, captures, scalars);
    int mark = open_scope(caller, "%s", "");
    const char *points = "1.0";
    EACH (index, nest->box)
        points = text(caller, "%s * (double)%s", points, print_trips(caller, index));
    line(caller, "const stn_nest nest = {%s, %s, %d, %s, %d, %d, %d, %s};", body,
         nest->split ? text(caller, "(int64_t)%s", print_trips(caller, nest->split)) : "-1",
         nest->split_is_innermost ? LEAST_ROW_CHUNK : 1, points,
         contents.exprs.count * (nest_has_inner_loops(nest, &contents) ? INNER_LOOP_WEIGHT : 1) /
                 4 +
             1,
         nest_bytes_per_point(nest, &contents), nest->totals.count, print_totals(caller, nest));
    const char *values = "";
    EACH (cell, scalars)
        values =
            text(caller, "%s%s, ", values, scalar_initialiser(caller, cell->type, name_of(cell)));
    if (scalars.count > 0)
        line(caller, "stn_scalar scalars[] = {%s};", values);
    try_call(caller, "stn_run_nest(context, &nest, %s, %s)", capture_list(caller, captures),
             scalars.count ? "scalars" : "NULL");
    for (int i = 0; i < scalars.count; i++)
        line(caller, "%s = (%s)scalars[%d].%s;", name_of(scalars.items[i]),
             c_type(scalars.items[i]->type), i, member(scalars.items[i]));
    close_scope(caller, mark);
}
