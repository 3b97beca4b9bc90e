// Keeps what a result, a condition or a possible failure depends on, and drops the rest.
#include "passes/pointwise.h"
#include "passes/simplify/carried.h"

typedef struct {
    Node *node;
    int position;
} Definition;

typedef struct {
    Arena *arena;
    GHashTable *definitions; // Symbol -> Definition
    GHashTable *live;        // of symbols
    Contents needed;         // grows as symbols come alive
} Liveness;

static void need_all(Liveness *liveness, Exprs exprs) {
    EACH (expr, exprs)
        contents_add_expr(&liveness->needed, expr);
}

static void need_whole(Liveness *liveness, Node *node) {
    Symbols defined = node_definitions(node);
    need_all(liveness, exprs_of(liveness->arena, defined));
    contents_add_node(&liveness->needed, node);
}

static void need_output(Liveness *liveness, Pointwise view, Output output) {
    if (output.prior)
        contents_add_expr(&liveness->needed, output.prior);
    EACH (index, view.indices)
        need_all(liveness, range_exprs(index));
    EACH (write, view.writes)
        if (write->cell == output.cell)
            need_all(liveness, stmt_exprs(liveness->arena, write));
}

static void need_carried(Liveness *liveness, Node *node, int position) {
    Handovers lists = handovers_of(liveness->arena, node);
    EACH (list, lists)
        contents_add_expr(&liveness->needed, list->items[position]);
    contents_add_expr(&liveness->needed, expr_of(node->results.items[position]));
}

static void bring_alive(Liveness *liveness, Symbol *symbol) {
    const Definition *definition = g_hash_table_lookup(liveness->definitions, symbol);
    if (!definition || !g_hash_table_add(liveness->live, symbol))
        return;
    need_all(liveness, (Exprs){symbol->extents, symbol->rank});
    Node *node = definition->node;
    Pointwise view;
    if (node->kind == NODE_REPEAT || node->kind == NODE_BRANCH)
        need_carried(liveness, node, definition->position);
    else if (as_pointwise(node, &view))
        need_output(liveness, view, node->outputs.items[definition->position]);
    else
        need_whole(liveness, node);
}

bool node_has_effect(Arena *arena, Node *node) {
    if (node->kind != NODE_STAGE && node->kind != NODE_LET)
        return node->kind == NODE_CALL || node->kind == NODE_REQUIRE;
    Contents contents = node_contents(arena, node);
    bool found = false;
    EACH (expr, contents.exprs)
        found |= expr->can_fail;
    EACH (stmt, contents.stmts)
        found |= stmt->kind == STMT_REQUIRE || stmt->kind == STMT_POINT || stmt->journals.count > 0;
    return found;
}

static void note_definitions(Liveness *liveness, Node *node, Symbols symbols) {
    for (int i = 0; i < symbols.count; i++)
        g_hash_table_insert(liveness->definitions, symbols.items[i],
                            NEW(liveness->arena, Definition, node, i));
}

static void find_roots(Liveness *liveness, const Region *region) {
    EACH (node, region->nodes) {
        note_definitions(liveness, node, node_definitions(node));
        note_definitions(liveness, node, node->carried);
        if (node_has_effect(liveness->arena, node)) {
            g_hash_table_add(liveness->live, node);
            need_whole(liveness, node);
        } else if (node->value && node->kind != NODE_LET) {
            contents_add_expr(&liveness->needed, node->value);
        }
        find_roots(liveness, &node->body);
        find_roots(liveness, &node->otherwise);
    }
}

static bool is_live(const Liveness *liveness, const void *thing) {
    return g_hash_table_contains(liveness->live, thing);
}

static void drop_outputs(const Liveness *liveness, Node *stage) {
    Pointwise view = {0};
    bool is_pointwise = as_pointwise(stage, &view);
    for (int i = stage->outputs.count - 1; i >= 0; i--) {
        Output output = stage->outputs.items[i];
        if (is_live(liveness, output.result))
            continue;
        for (int w = view.writes.count - 1; w >= 0; w--)
            if (view.writes.items[w]->cell == output.cell)
                REMOVE_AT(view.writes, w);
        REMOVE_AT(stage->outputs, i);
    }
    if (is_pointwise)
        set_pointwise(stage, stage->span, view);
}

static int drop_in_region(const Liveness *liveness, Region *region) {
    Nodes kept = {0};
    int dropped = 0;
    EACH (node, region->nodes) {
        bool carries = node->kind == NODE_REPEAT || node->kind == NODE_BRANCH;
        for (int i = node->results.count - 1; carries && i >= 0; i--)
            if (!is_live(liveness, node->results.items[i]))
                remove_carried(liveness->arena, node, i);
        dropped +=
            drop_in_region(liveness, &node->body) + drop_in_region(liveness, &node->otherwise);
        if (node->kind == NODE_STAGE)
            drop_outputs(liveness, node);
        bool is_dead = node->kind == NODE_STAGE
                           ? node->outputs.count == 0 && !is_live(liveness, node)
                           : (node->kind == NODE_LET || node->kind == NODE_INSPECT) &&
                                 !is_live(liveness, node->results.items[0]);
        dropped += is_dead && node->kind == NODE_STAGE;
        if (!is_dead)
            PUSH(liveness->arena, kept, node);
    }
    region->nodes = kept;
    return dropped;
}

int drop_dead_code(Kernel *kernel) {
    Arena *arena = kernel->program->arena;
    Liveness liveness = {arena, arena_map(arena), arena_map(arena), contents_new(arena)};
    find_roots(&liveness, &kernel->body);
    need_all(&liveness, kernel->body.results);
    EACH (expr, liveness.needed.exprs)
        if (expr->kind == EXPR_READ)
            bring_alive(&liveness, expr->symbol);
    return drop_in_region(&liveness, &kernel->body);
}
