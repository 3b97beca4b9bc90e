// Tells what a kernel's meshes relate, and which inspectors feed which, in words or for Graphviz.
#include "ir/mesh.h"
#include "passes/passes.h"

typedef LIST(Table) Tables;

static void add_table(Arena *arena, Tables *tables, Table table) {
    EACH (known, *tables)
        if (known.mesh == table.mesh && known.kind == table.kind &&
            known.subject == table.subject && known.variant == table.variant)
            return;
    PUSH(arena, *tables, table);
}

static void add_packed_relations(Arena *arena, Tables *inputs, Mesh *mesh) {
    for (int i = 0; i < mesh->relations.count; i++)
        add_table(
            arena, inputs,
            (Table){mesh, mesh->relations.items[i].space->is_map ? STN_ENTRIES : STN_COLUMNS, i});
}

static void add_numberings(Arena *arena, Tables *inputs, const Table *table) {
    Relation relation = table->mesh->relations.items[table->subject];
    bool is_transposed = table->variant & STN_TRANSPOSED;
    if (table->mesh->numbering == STN_AS_GIVEN)
        return;
    add_table(arena, inputs,
              (Table){table->mesh, STN_ORDER, is_transposed ? relation.to : relation.from});
    add_table(arena, inputs,
              (Table){table->mesh, STN_RANK, is_transposed ? relation.from : relation.to});
}

// The tables that its inspector reads, besides the bindings.
static Tables inputs_of(Arena *arena, const Table *table) {
    Mesh *mesh = table->mesh;
    stn_table_kind kind = table->kind;
    Tables inputs = {0};
    if (kind == STN_ORDER)
        add_table(arena, &inputs, (Table){mesh, STN_VISITS});
    if (kind == STN_FRONTS ||
        (kind == STN_ORDER && table->subject == 0 && mesh->numbering == STN_IN_STEP))
        add_table(arena, &inputs, (Table){mesh, STN_LEVELS});
    if (kind == STN_RANK)
        add_table(arena, &inputs, (Table){mesh, STN_ORDER, table->subject});
    if (kind == STN_REACH || kind == STN_SHARES || (kind == STN_CHUNKS && mesh->has_scatter))
        add_packed_relations(arena, &inputs, mesh);
    if (kind == STN_REACH || kind == STN_SHARES)
        add_table(arena, &inputs, (Table){mesh, STN_CHUNKS});
    if (kind == STN_STARTS && (!keeps_layout(mesh) || table->variant & ~STN_TRANSPOSED))
        add_table(arena, &inputs, (Table){mesh, STN_LENGTHS, table->subject, table->variant});
    if (kind >= STN_COLUMNS && kind <= STN_ORIGINS)
        add_table(arena, &inputs, (Table){mesh, STN_STARTS, table->subject, table->variant});
    if (kind >= STN_LENGTHS && kind <= STN_ENTRIES && kind != STN_COORDINATES)
        add_numberings(arena, &inputs, table);
    if (kind == STN_OWNED)
        add_table(arena, &inputs, (Table){mesh, STN_SHARES, table->subject});
    return inputs;
}

static void add_with_inputs(Arena *arena, Tables *tables, Table table) {
    Tables inputs = inputs_of(arena, &table);
    EACH (input, inputs)
        add_with_inputs(arena, tables, input);
    add_table(arena, tables, table);
}

static void collect_tables(Arena *arena, Tables *tables, Actions actions) {
    EACH (action, actions) {
        const Nest *nest = action->nest;
        if (action->kind == ACTION_INSPECT)
            add_with_inputs(arena, tables, *action->results.items[0]->table);
        if (nest && nest->split && nest->split->table)
            add_with_inputs(arena, tables, *nest->split->table);
        if (nest && nest->launch && nest->launch->swept)
            add_with_inputs(arena, tables, *nest->launch->swept->table);
        if (nest && nest->placement)
            add_with_inputs(arena, tables, (Table){(Mesh *)nest->placement->mesh, STN_REACH});
        collect_tables(arena, tables, action->body);
        collect_tables(arena, tables, action->otherwise);
    }
}

static const char *mesh_text(Arena *arena, const Mesh *mesh) {
    static const char *const numberings[] = {"as given", "numbered breadth first",
                                             "numbered by the fronts of its sweep"};
    GString *text = arena_string(arena);
    g_string_printf(text, "mesh %d, %s%s:", mesh->number, numberings[mesh->numbering],
                    mesh->is_sliced ? ", in slices" : "");
    EACH (relation, mesh->relations) {
        g_string_append_printf(text, " `%s`", relation.space->name);
        if (relation.from >= 0)
            g_string_append_printf(text, " (%s -> %s)", mesh->sets.items[relation.from]->name,
                                   mesh->sets.items[relation.to]->name);
    }
    return text->str;
}

static void describe_mesh(Passes *passes, const Kernel *kernel, const Mesh *mesh, Tables tables) {
    remark(passes->report, kernel, (Span){0}, "%s", mesh_text(passes->arena, mesh));
    EACH_REF (table, tables) {
        Tables inputs = table->mesh == mesh ? inputs_of(passes->arena, table) : (Tables){0};
        GString *text = arena_string(passes->arena);
        EACH_REF (input, inputs)
            g_string_append_printf(text, "%s %s", text->len ? "," : " <-",
                                   table_text(passes->arena, input));
        if (table->mesh == mesh)
            remark(passes->report, kernel, (Span){0}, "  %s%s", table_text(passes->arena, table),
                   text->str);
    }
}

// Names are identifiers, so they need no escapes.
static void draw_mesh(Arena *arena, GString *out, const Mesh *mesh, Tables tables) {
    g_string_append_printf(out, "  subgraph cluster_%d {\n    label = \"%s\"\n", mesh->number,
                           mesh_text(arena, mesh));
    EACH_REF (table, tables) {
        if (table->mesh != mesh)
            continue;
        const char *name = table_text(arena, table);
        Tables inputs = inputs_of(arena, table);
        g_string_append_printf(out, "    \"%d %s\" [label = \"%s\"]\n", mesh->number, name, name);
        EACH_REF (input, inputs)
            g_string_append_printf(out, "    \"%d %s\" -> \"%d %s\"\n", mesh->number,
                                   table_text(arena, input), mesh->number, name);
    }
    g_string_append(out, "  }\n");
}

void pass_inspectors(Passes *passes) {
    EACH (procedure, passes->loops->procedures) {
        const Kernel *kernel = procedure->kernel;
        Tables tables = {0};
        collect_tables(passes->arena, &tables, procedure->body);
        GString *graph = passes->options->draws_graph ? report_dump(passes->report, kernel)
                                                      : arena_string(passes->arena);
        g_string_append_printf(graph, "digraph \"%s\" {\n", kernel->name ? kernel->name : "");
        EACH (mesh, passes->program->meshes) {
            bool is_used = false;
            EACH (table, tables)
                is_used |= table.mesh == mesh;
            if (!is_used)
                continue;
            describe_mesh(passes, kernel, mesh, tables);
            draw_mesh(passes->arena, graph, mesh, tables);
        }
        g_string_append(graph, "}\n");
    }
}
