#include "passes/sparse/relations.h"

#include "ir/chain.h"
#include "passes/independence.h"

static int add_set(Mesh *mesh, Symbol *set) {
    symbols_add(&mesh->sets, set);
    return mesh_set(mesh, expr_of(set));
}

static void add_relation(Arena *arena, Mesh *mesh, Space *space) {
    bool has_second_set = space->rank == 2 && is_set_size(space->extents[1]);
    if (mesh_relation(mesh, space) >= 0 || space->rank > 2 || !is_set_size(space->extents[0]) ||
        has_second_set == space->is_map)
        return;
    int to = add_set(mesh, space->is_map ? space->entries->set : space->extents[1]->symbol);
    PUSH(arena, mesh->relations, (Relation){space, add_set(mesh, space->extents[0]->symbol), to});
}

Mesh find_relations(const Contents *contents, Symbol *first_set) {
    Mesh mesh = {0};
    if (first_set)
        add_set(&mesh, first_set);
    EACH (stmt, contents->stmts)
        EACH (index, stmt->indices)
            if (index->range.space)
                add_relation(contents->arena, &mesh, index->range.space);
    EACH (expr, contents->exprs)
        if (reads_map(expr))
            add_relation(contents->arena, &mesh, expr->symbol->space);
    return mesh.sets.count > STN_MAX_MESH_SETS || mesh.relations.count > STN_MAX_MESH_RELATIONS
               ? (Mesh){0}
               : mesh;
}

// The stage's one loop, if its first index runs over a whole set.
static const Stmt *loop_over_set(const Node *stage) {
    const Stmt *loop = stage->statements.count == 1 ? stage->statements.items[0] : NULL;
    bool fits = loop && loop->kind == STMT_LOOP && whole_set(loop->indices.items[0]) &&
                loop->journals.count == 0 && !loop_is_left_early(loop) && stage->outputs.count > 0;
    return fits ? loop : NULL;
}

static bool is_neighbour(const Mesh *mesh, const Expr *element, Symbol *index) {
    const Symbol *entry = expr_symbol(element);
    const Space *space = reads_map(element)                     ? element->symbol->space
                         : entry && entry->kind == SYMBOL_INDEX ? entry->range.space
                                                                : NULL;
    int relation = mesh_relation(mesh, space);
    if (relation < 0 || mesh->relations.items[relation].from != 0 ||
        mesh->relations.items[relation].to != 0)
        return false;
    return entry ? entry->range.line[0] == expr_of(index) || entry->range.line[1] == expr_of(index)
                 : element->operands[0] == expr_of(index);
}

static bool stays_near_on(const Contents *contents, const Mesh *mesh, const Symbol *cell, int axis,
                          Symbol *index) {
    EACH (stmt, contents->stmts)
        if (stmt->kind == STMT_WRITE && stmt->cell == cell &&
            deciding_subscript(contents, stmt->subscripts.items[axis]) != expr_of(index))
            return false;
    EACH (read, contents->exprs) {
        if (read->kind != EXPR_READ || read->symbol != cell)
            continue;
        Expr *element = read->count > 0 && !read_has_rule(read, axis)
                            ? deciding_subscript(contents, read->operands[axis])
                            : NULL;
        if (!element || (element != expr_of(index) && !is_neighbour(mesh, element, index)))
            return false;
    }
    return true;
}

Symbol *swept_set(Arena *arena, const Node *stage) {
    const Stmt *loop = loop_over_set(stage);
    if (!loop || !loop->ordered)
        return NULL;
    Symbol *index = loop->indices.items[0];
    Contents contents = block_contents(arena, stage->statements);
    Mesh mesh = find_relations(&contents, whole_set(index));
    EACH (output, stage->outputs) {
        bool stays_near = false;
        for (int axis = 0; axis < output.cell->rank; axis++)
            stays_near |= stays_near_on(&contents, &mesh, output.cell, axis, index);
        if (!stays_near)
            return NULL;
    }
    return mesh.relations.count > 0 ? whole_set(index) : NULL;
}

static bool writes_at(const Stmt *write, Symbol *position) {
    EACH (subscript, write->subscripts)
        if (subscript == expr_of(position))
            return true;
    return false;
}

bool runs_entry_by_entry(Arena *arena, const Mesh *mesh, const Node *stage) {
    const Stmt *loop = loop_over_set(stage);
    const Range *row = loop && loop->indices.count > 1 ? &loop->indices.items[1]->range : NULL;
    if (!row || loop->ordered || row->guard || mesh_relation(mesh, row->space) < 0 ||
        row->line[0] != expr_of(loop->indices.items[0]) ||
        row->space->extents[0] != loop->indices.items[0]->range.to)
        return false;
    Contents contents = block_contents(arena, stage->statements);
    EACH (output, stage->outputs)
        EACH (write, contents.stmts)
            if (write->kind == STMT_WRITE && write->cell == output.cell &&
                !writes_at(write, row->position) && !is_total(&contents, output.cell))
                return false;
    return true;
}

static int scattered_axis(const Contents *contents, const Stmt *write, const Symbol *index) {
    for (int axis = 0; axis < write->subscripts.count; axis++) {
        const Expr *element = deciding_subscript(contents, write->subscripts.items[axis]);
        if (reads_map(element) && expr_symbol(element->operands[0]) == index)
            return axis;
    }
    return -1;
}

Expr *scattered_through(const Contents *contents, const Stmt *write, const Symbol *index) {
    int axis = scattered_axis(contents, write, index);
    return axis < 0 ? NULL : deciding_subscript(contents, write->subscripts.items[axis]);
}

// The map of all writes to the cell, which must agree on the axis too; or NULL.
static Space *map_of_writes(const Contents *contents, const Symbol *cell, const Symbol *index) {
    const Stmt *first = NULL;
    EACH (write, contents->stmts) {
        if (write->kind != STMT_WRITE || write->cell != cell)
            continue;
        first = first ? first : write;
        const Expr *entry = scattered_through(contents, write, index);
        if (!entry ||
            scattered_axis(contents, write, index) != scattered_axis(contents, first, index) ||
            entry->symbol != scattered_through(contents, first, index)->symbol)
            return NULL;
    }
    return first ? scattered_through(contents, first, index)->symbol->space : NULL;
}

// What must happen once in each iteration falls to the owner of its first entry.
static bool has_first_entries(const Space *map) {
    return !map->optional && (map->rank == 1 || map->extents[1]->least > 0);
}

Space *scattering_map(Arena *arena, const Node *stage) {
    const Stmt *loop = loop_over_set(stage);
    if (!loop || loop->ordered)
        return NULL;
    const Symbol *index = loop->indices.items[0];
    Contents contents = block_contents(arena, stage->statements);
    bool needs_every_row = block_has(loop->body, STMT_REQUIRE);
    EACH (expr, contents.exprs)
        needs_every_row |= expr->can_fail;
    EACH (stmt, contents.stmts)
        if (stmt->journals.count > 0)
            return NULL;
    Space *map = NULL;
    EACH (output, stage->outputs) {
        Op combiner = only_combiner(&contents, output.cell);
        Space *own = combiner == OP_NONE ? NULL : map_of_writes(&contents, output.cell, index);
        bool is_private =
            is_total(&contents, output.cell) || separating_axis(&contents, output.cell, index) >= 0;
        if (combiner == OP_COUNT || (own ? map && map != own : !is_private))
            return NULL;
        map = own ? own : map;
        needs_every_row |= !own;
    }
    bool fits =
        map && map->extents[0] == index->range.to && (!needs_every_row || has_first_entries(map));
    return fits && stage->outputs.count <= MAX_TOTALS ? map : NULL;
}
