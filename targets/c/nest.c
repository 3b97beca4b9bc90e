#include "targets/c/nest.h"

#include "targets/c/captures.h"
#include "targets/c/lane_loop.h"
#include "targets/c/mesh.h"
#include "targets/c/scalars.h"
#include "targets/c/totals.h"

// A shorter piece of a row would share cache lines and defeat prefetching.
enum { LEAST_ROW_CHUNK = 256 };

Symbols scalar_cells(const Nest *nest) {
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
    unpack_scalars(writer, scalars, true);
    for (int i = 0; i < 4 && action->nest->chunk[i]; i++)
        line(writer, "STN_LOCAL const int64_t %s = chunk[%d];", name_of(action->nest->chunk[i]), i);
    open_lanes(writer, action->nest);
    print_statements(writer, action->nest->statements);
    for (int i = 0; i < scalars.count; i++)
        line(writer, "scalars[%d] = (stn_scalar)%s;", i,
             scalar_initialiser(writer, scalars.items[i]->type, name_of(scalars.items[i])));
    close_lanes(writer, scalars);
    line(writer, "return STN_OK;");
    close_scope(writer, mark);
    writer_finish(writer);
    return name;
}

const char *nest_points(Writer *writer, const Nest *nest) {
    const char *points = "1.0";
    EACH (size, nest->box)
        points = text(writer, "%s * (double)%s", points, print_scalar(writer, size));
    return points;
}

static void print_description(Writer *writer, const Nest *nest, const char *body) {
    const char *points = nest_points(writer, nest);
    const char *counts[2];
    for (int i = 0; i < 2; i++)
        counts[i] = nest->counts[i] ? print_scalar(writer, nest->counts[i]) : "0";
    line(writer, "const stn_nest nest = {%s, {%s, %s}, %d, %d, %s, %d, %d, %s};", body, counts[0],
         counts[1], nest->skew, nest->splits_rows ? LEAST_ROW_CHUNK : 1, points, nest->cost,
         nest->bytes, totals_entry(writer, nest->totals));
}

void print_nest(Writer *caller, const Action *action) {
    const Nest *nest = action->nest;
    Contents contents = block_contents(caller->arena, nest->statements);
    Symbols captures = find_captures(&contents, nest->cells);
    Symbols scalars = scalar_cells(nest);
    const char *body = define_body(caller->unit, action, captures, scalars);
    int mark = open_scope(caller, "%s", "");
    print_description(caller, nest, body);
    const char *values = pack_scalars(caller, scalars);
    const char *captured = capture_list(caller, captures, "NULL");
    const char *on_mesh = mesh_nest_call(caller, nest, captures, captured, values);
    if (on_mesh)
        try_call(caller, "%s", on_mesh);
    else if (nest->counts[1])
        try_call(caller, "stn_run_wavefront(context, &nest, %s)", captured);
    else
        try_call(caller, "stn_run_nest(context, &nest, %s, %s)", captured, values);
    unpack_scalars(caller, scalars, false);
    close_scope(caller, mark);
}
