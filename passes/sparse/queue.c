// Sparse tiling: finds, for each nest of a loop on a mesh, how many relations away from its own
// chunk it reads and writes. The runtime queues such nests, and runs them together chunk by chunk.
#include "ir/mesh.h"
#include "passes/passes.h"

enum { FAR = 1 << 10, MAX_HOPS = 4 };

typedef struct {
    const Mesh *mesh;
    const Nest *nest;
    Placement placement;
} Placing;

static const Table *table_of(const Expr *expr) {
    return expr->kind == EXPR_READ && expr->count > 0 ? expr->symbol->table : NULL;
}

// How many relations lie between the running chunk and this element of a set.
static int hops_to(const Placing *placing, const Expr *element, int set) {
    element = element->kind == EXPR_CONVERT ? element->operands[0] : element;
    if (expr_symbol(element) == placing->nest->split)
        return set == placing->placement.set ? 0 : FAR;
    const Table *table = table_of(element);
    if (!table || table->mesh != placing->mesh || table->kind < STN_STARTS)
        return FAR;
    Relation relation = placing->mesh->relations.items[table->subject];
    if (table->kind == STN_OWNED)
        return set == relation.from ? 1 : FAR;
    if (table->kind == STN_ENTRIES)
        return set == relation.to ? 1 + hops_to(placing, element->operands[0], relation.from) : FAR;
    if (table->kind != STN_COLUMNS)
        return FAR;
    bool is_transposed = table->variant & STN_TRANSPOSED;
    const Expr *row = element->operands[0]->symbol->range.from->operands[0];
    if (placing->mesh->is_sliced)
        row = expr_is_op(element->operands[1], OP_MOD) ? element->operands[1]->operands[0] : NULL;
    return row && set == (is_transposed ? relation.from : relation.to)
               ? 1 + hops_to(placing, row, is_transposed ? relation.to : relation.from)
               : FAR;
}

static int hops_at(const Placing *placing, const Symbol *field, Expr *const *subscripts) {
    int axis = mesh_axis(placing->mesh, field);
    return axis < 0
               ? FAR
               : hops_to(placing, subscripts[axis], mesh_set(placing->mesh, field->extents[axis]));
}

// A scatter keeps only what goes to its own chunk, though the row that leads there may lie outside.
static int hops_of_write(const Placing *placing, const Stmt *write) {
    int hops = hops_at(placing, write->cell, write->subscripts.items);
    int set_axes = 0;
    for (int axis = 0; axis < write->cell->rank; axis++)
        set_axes += mesh_set(placing->mesh, write->cell->extents[axis]) >= 0;
    return placing->placement.set < 0 && hops == 2 && set_axes == 1 ? 0 : hops;
}

// A field with no set's axis is one that no queued nest writes.
static bool measure(Placing *placing, const Contents *contents) {
    Placement *placement = &placing->placement;
    EACH (expr, contents->exprs) {
        bool is_shared =
            expr->kind == EXPR_READ && (expr->symbol->kind == SYMBOL_VALUE ||
                                        symbols_contain(placing->nest->cells, expr->symbol));
        if (expr->can_fail)
            return false;
        if (is_shared && mesh_axis(placing->mesh, expr->symbol) >= 0)
            placement->reads =
                MAX(placement->reads, expr->count > 0 && !expr->has_rules
                                          ? hops_at(placing, expr->symbol, expr->operands)
                                          : FAR);
    }
    EACH (stmt, contents->stmts) {
        if (stmt->kind == STMT_REQUIRE || stmt->journals.count > 0)
            return false;
        if (stmt->kind == STMT_WRITE && stmt->cell->rank > 0 &&
            symbols_contain(placing->nest->cells, stmt->cell))
            placement->writes = MAX(placement->writes, hops_of_write(placing, stmt));
    }
    return placement->reads <= MAX_HOPS && placement->writes <= MAX_HOPS &&
           contents_reads(contents).count + placing->nest->cells.count + 2 <=
               STN_MAX_QUEUED_CAPTURES;
}

static void place_nest(Passes *passes, const Kernel *kernel, const Mesh *mesh,
                       const Action *action) {
    Nest *nest = action->nest;
    const Table *division = nest->split ? nest->split->table : NULL;
    Placing placing = {
        mesh, nest, {mesh, nest->split_set ? mesh_set(mesh, expr_of(nest->split_set)) : -1}};
    Contents contents = block_contents(passes->arena, nest->statements);
    bool has_chunks = division ? division->kind == STN_OWNED : placing.placement.set >= 0;
    if (!has_chunks || !measure(&placing, &contents)) {
        remark(passes->report, kernel, action->span, "it runs alone: %s",
               has_chunks ? "it may fail, or reaches beyond the mesh's relations"
                          : "it is a sweep, or no loop over a whole set");
        return;
    }
    nest->placement = arena_copy(passes->arena, &placing.placement, sizeof(Placement));
    remark(passes->report, kernel, action->span,
           "it joins the loop's tiles, reading %s away and writing %d%s",
           counted(passes->arena, nest->placement->reads, "relation", "relations"),
           nest->placement->writes, nest->totals.count > 0 ? "; its total ends a tile" : "");
}

static void place_actions(Passes *passes, const Kernel *kernel, const Mesh *mesh, Actions actions) {
    EACH (action, actions) {
        if (mesh && action->kind == ACTION_NEST)
            place_nest(passes, kernel, mesh, action);
        place_actions(passes, kernel, action->kind == ACTION_LOOP ? action->node->mesh : mesh,
                      action->body);
        place_actions(passes, kernel, mesh, action->otherwise);
    }
}

void pass_sparse_tile(Passes *passes) {
    EACH (procedure, passes->loops->procedures)
        place_actions(passes, procedure->kernel, NULL, procedure->body);
}
