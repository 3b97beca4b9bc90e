#include "targets/c/mesh.h"

#include "ir/mesh.h"
#include "targets/abi.h"

void define_meshes(Writer *writer, const Program *program) {
    static const char *const numberings[] = {"STN_AS_GIVEN", "STN_NEARBY", "STN_IN_STEP"};
    EACH (mesh, program->meshes) {
        const char *sets = mesh->sets.count ? "" : "0";
        const char *relations = "";
        EACH (set, mesh->sets)
            sets = text(writer, "%s%d, ", sets, abi_size_index(set));
        EACH (relation, mesh->relations)
            relations = text(writer, "%s{%d, %d, %d, %d}, ", relations, relation.space->index,
                             relation.space->rank, relation.from, relation.to);
        line(writer,
             "STN_LOCAL static const stn_mesh stn_mesh_%d = {%d, %s, %d, %d, %d, %d, {%s}, {%s}};",
             mesh->number, mesh->number, numberings[mesh->numbering],
             mesh->is_sliced ? STN_SLICE_ROWS : 1, mesh->has_scatter, mesh->sets.count,
             mesh->relations.count, sets, relations);
    }
}

const char *inspector_of(Writer *writer, const Mesh *mesh) {
    return text(writer, "(stn_inspector){context, &stn_mesh_%d, sizes}", mesh->number);
}

static const char *define_lookups(Writer *writer, const Table *table) {
    if (table->lookups.count == 0)
        return "NULL";
    const char *name = fresh_name(writer, "lookups");
    int mark = open_scope(writer, "static const stn_lookup %s[] = ", name);
    EACH (lookup, table->lookups) {
        const char *offsets = "";
        const char *folds = "";
        for (int axis = 0; axis < table->mesh->relations.items[table->subject].space->rank;
             axis++) {
            offsets = text(writer, "%s%d, ", offsets, lookup.offset[axis]);
            folds = text(writer, "%s%d, ", folds, (int)lookup.fold[axis]);
        }
        line(writer, "{{%s}, {%s}},", offsets, folds);
    }
    close_definition(writer, mark);
    return name;
}

void print_inspection(Writer *writer, const Action *action) {
    const char *field = name_of(action->results.items[0]);
    const Table *table = action->results.items[0]->table;
    g_autofree char *kind = g_ascii_strup(action->results.items[0]->name, -1);
    const char *lookups = define_lookups(writer, table);
    try_call(writer, "stn_inspect(%s, (stn_request){STN_%s, %d, %d, %d, %s}, &%s)",
             inspector_of(writer, table->mesh), kind, table->subject, table->variant,
             table->lookups.count, lookups, field);
    line(writer, "%s = %s.shape[0] - 1;", name_of(action->results.items[1]), field);
}

static const char *enqueue(Writer *writer, const Placement *placement, Symbols captures,
                           const char *captured, const char *scalars) {
    const char *bytes = "0";
    EACH (symbol, captures)
        bytes = symbol->kind == SYMBOL_ENTRIES
                    ? text(writer, "%s, 0", bytes)
                    : text(writer, "%s, sizeof %s", bytes, name_of(symbol));
    line(writer, "static const int capture_bytes[] = {%s};", bytes);
    line(writer, "const stn_placement placement = {%d, %d, %d, %d, capture_bytes};", placement->set,
         placement->reads, placement->writes, captures.count + 1);
    return text(writer, "stn_enqueue(&queue, %s, &nest, &placement, %s, %s)",
                inspector_of(writer, placement->mesh), captured, scalars);
}

const char *mesh_nest_call(Writer *writer, const Nest *nest, Symbols captures, const char *captured,
                           const char *scalars) {
    if (nest->placement)
        return enqueue(writer, nest->placement, captures, captured, scalars);
    const Table *division = nest->split ? nest->split->table : NULL;
    if (!division || division->kind != STN_FRONTS)
        return NULL;
    return text(writer, "stn_run_fronts(%s, &nest, %s, %d)", inspector_of(writer, division->mesh),
                captured, nest->split->range.reverse);
}

static bool joins_queue(Actions actions) {
    EACH (action, actions)
        if ((action->nest && action->nest->placement) || joins_queue(action->body) ||
            joins_queue(action->otherwise))
            return true;
    return false;
}

void open_queue(Writer *writer, Actions actions) {
    writer->has_queue = joins_queue(actions);
    if (writer->has_queue)
        line(writer, "stn_queue queue = {{NULL, NULL, NULL}, 0, 0, 0};");
}

void flush_queue(Writer *writer) {
    if (writer->has_queue)
        try_call(writer, "stn_flush(&queue)");
}
