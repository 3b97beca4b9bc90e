#include "ir/mesh.h"

#include "ir/linear.h"

static bool same_mesh(const Mesh *a, const Mesh *b) {
    bool same = a->numbering == b->numbering && a->is_sliced == b->is_sliced &&
                a->sets.count == b->sets.count && a->relations.count == b->relations.count;
    for (int i = 0; same && i < a->sets.count; i++)
        same = a->sets.items[i] == b->sets.items[i];
    for (int i = 0; same && i < a->relations.count; i++)
        same = a->relations.items[i].space == b->relations.items[i].space;
    return same;
}

Mesh *mesh_intern(Program *program, const Mesh *mesh) {
    EACH (known, program->meshes)
        if (same_mesh(known, mesh))
            return known;
    Mesh *added = arena_copy(program->arena, mesh, sizeof *mesh);
    added->number = program->meshes.count;
    PUSH(program->arena, program->meshes, added);
    return added;
}

int mesh_set(const Mesh *mesh, const Expr *size) {
    for (int set = 0; set < mesh->sets.count; set++)
        if (mesh->sets.items[set] == expr_symbol(size))
            return set;
    return -1;
}

int mesh_relation(const Mesh *mesh, const Space *space) {
    for (int relation = 0; relation < mesh->relations.count; relation++)
        if (mesh->relations.items[relation].space == space)
            return relation;
    return -1;
}

int mesh_axis(const Mesh *mesh, const Symbol *field) {
    for (int axis = 0; axis < field->rank; axis++)
        if (mesh_set(mesh, field->extents[axis]) >= 0)
            return axis;
    return -1;
}

// Each name is its constant's, in small letters.
static const struct {
    const char *name;
    Type type;
} kinds[STN_TABLE_KINDS] = {
    [STN_VISITS] = {"visits", TYPE_I32},
    [STN_LEVELS] = {"levels", TYPE_I32},
    [STN_FRONTS] = {"fronts", TYPE_I32},
    [STN_REACH] = {"reach", TYPE_I32},
    [STN_ORDER] = {"order", TYPE_I32},
    [STN_RANK] = {"rank", TYPE_I32},
    [STN_CHUNKS] = {"chunks", TYPE_I32},
    [STN_STARTS] = {"starts", TYPE_I64},
    [STN_LENGTHS] = {"lengths", TYPE_I32},
    [STN_COLUMNS] = {"columns", TYPE_I32},
    [STN_VALUES] = {"values"},
    [STN_ORIGINS] = {"origins", TYPE_I64},
    [STN_DIAGONAL] = {"diagonal"},
    [STN_COORDINATES] = {"coordinates", TYPE_I32},
    [STN_ENTRIES] = {"entries", TYPE_I32},
    [STN_SHARES] = {"shares", TYPE_I64},
    [STN_OWNED] = {"owned", TYPE_I32},
    [STN_STRETCHES] = {"stretches", TYPE_I64},
};

// The second extent, or NULL for a vector.
static Expr *table_width(Program *program, const Table *table, const Space *space) {
    switch (table->kind) {
    case STN_COLUMNS:
    case STN_VALUES:
    case STN_ORIGINS: return table->mesh->is_sliced ? expr_integer(program, STN_SLICE_ROWS) : NULL;
    case STN_COORDINATES: return expr_integer(program, 2);
    case STN_ENTRIES: return space->rank > 1 ? space->extents[1] : NULL;
    case STN_STRETCHES: return expr_integer(program, MAX_EXTENT);
    default: return NULL;
    }
}

// A table's length is the inspector's business, so its first extent is only a bound.
static Symbol *table_field(Program *program, const Table *table) {
    const Space *space =
        table->kind >= STN_STARTS ? table->mesh->relations.items[table->subject].space : NULL;
    bool has_values = table->kind == STN_VALUES || table->kind == STN_DIAGONAL;
    g_assert(space || !has_values);
    Symbol *field = symbol_new(program, SYMBOL_VALUE, kinds[table->kind].name,
                               has_values ? space->entries->type : kinds[table->kind].type);
    field->table = table;
    field->extents[0] = expr_integer(program, MAX_EXTENT);
    field->extents[1] = table_width(program, table, space);
    field->rank = field->extents[1] ? 2 : 1;
    bool may_be_none =
        table->kind == STN_STRETCHES || (table->kind == STN_ENTRIES && space->optional);
    if (!has_values)
        field->range =
            (Range){expr_integer(program, -may_be_none),
                    expr_integer(program, field->type == TYPE_I32 ? INT32_MAX : MAX_EXTENT)};
    return field;
}

Node *node_inspect(Span span, Table table) {
    Program *program = table.mesh->relations.items[0].space->extents[0]->program;
    Node *node = NEW(program->arena, Node, NODE_INSPECT, span);
    Symbol *count = symbol_new(program, SYMBOL_VALUE, "count", TYPE_I64);
    count->range = (Range){expr_integer(program, 0), expr_integer(program, MAX_EXTENT)};
    PUSH(program->arena, node->results,
         table_field(program, arena_copy(program->arena, &table, sizeof table)));
    PUSH(program->arena, node->results, count);
    return node;
}

Expr *table_rows(const Table *table) {
    Relation relation = table->mesh->relations.items[table->subject];
    return expr_of(
        table->mesh->sets.items[table->variant & STN_TRANSPOSED ? relation.to : relation.from]);
}

const char *table_text(Arena *arena, const Table *table) {
    static const char *const filters[] = {"",
                                          " below the diagonal",
                                          " up to the diagonal",
                                          " above the diagonal",
                                          " from the diagonal on",
                                          " off the diagonal"};
    const char *name = kinds[table->kind].name;
    if (table->kind < STN_ORDER)
        return name;
    if (table->kind < STN_STARTS)
        return arena_printf(arena, "%s of `%s`", name,
                            table->mesh->sets.items[table->subject]->name);
    bool has_filter = table->kind <= STN_ORIGINS;
    return arena_printf(arena, "%s of `%s`%s%s", name,
                        table->mesh->relations.items[table->subject].space->name,
                        has_filter && table->variant & STN_TRANSPOSED ? " transposed" : "",
                        has_filter ? filters[table->variant & ~STN_TRANSPOSED] : "");
}
