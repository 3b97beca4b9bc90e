#include "passes/uses.h"

#include "ir/walk.h"
#include "passes/pointwise.h"

static void note_uses(Uses *uses, const Contents *contents, int at) {
    EACH (expr, contents->exprs)
        if (expr->kind == EXPR_READ && expr->symbol->rank > 0)
            g_hash_table_insert(uses->last, expr->symbol, GINT_TO_POINTER(at + 1));
}

Uses find_uses(Arena *arena, const Region *region) {
    Uses uses = {arena_map(arena), arena_map(arena)};
    for (int at = 0; at < region->nodes.count; at++) {
        Contents contents = node_contents(arena, region->nodes.items[at]);
        note_uses(&uses, &contents, at);
        Symbols defined = node_definitions(region->nodes.items[at]);
        EACH (symbol, defined)
            if (!symbol->table) // that is the context's
                g_hash_table_add(uses.defined, symbol);
    }
    Contents results = region_contents(arena, &(Region){.results = region->results});
    note_uses(&uses, &results, region->nodes.count);
    return uses;
}

int last_use(const Uses *uses, const Symbol *symbol) {
    return GPOINTER_TO_INT(g_hash_table_lookup(uses->last, symbol)) - 1;
}

static bool dies_at(const Surroundings *where, int at, const Symbol *symbol) {
    bool is_own =
        g_hash_table_contains(where->uses.defined, symbol) || symbols_contain(where->given, symbol);
    return is_own && last_use(&where->uses, symbol) <= at;
}

bool may_overwrite(const Surroundings *where, int at, const Symbol *input, const Symbol *result) {
    // Outside a loop, a result that misses the caller's array costs a copy that outweighs the gain.
    return dies_at(where, at, input) && same_layout(input, result) &&
           (where->in_loop || result->home == 0 || input->home == result->home);
}

static void visit_open(Surroundings where, void (*visit)(const Surroundings *, void *),
                       void *data) {
    Arena *arena = where.kernel->program->arena;
    where.uses = find_uses(arena, where.region);
    int count = where.region->nodes.count;
    visit(&where, data);
    if (where.region->nodes.count != count)
        where.uses = find_uses(arena, where.region);
    for (int at = 0; at < where.region->nodes.count; at++) {
        Node *node = where.region->nodes.items[at];
        if (node->kind == NODE_REPEAT && !node->chain)
            visit_open(
                (Surroundings){where.kernel, &node->body, .given = node->carried, .in_loop = true},
                visit, data);
        if (node->kind != NODE_BRANCH)
            continue;
        Contents contents = node_contents(arena, node);
        Symbols reads = contents_reads(&contents);
        Surroundings way = {where.kernel, &node->body, .in_loop = where.in_loop};
        EACH (symbol, reads)
            if (symbol->rank > 0 && dies_at(&where, at, symbol))
                PUSH(arena, way.given, symbol);
        visit_open(way, visit, data);
        way.region = &node->otherwise;
        visit_open(way, visit, data);
    }
}

void for_each_open_region(Program *program, void (*visit)(const Surroundings *, void *),
                          void *data) {
    EACH (kernel, program->kernels) {
        Surroundings where = {kernel, &kernel->body};
        EACH (parameter, kernel->parameters)
            if (parameter.intent == INTENT_INOUT)
                PUSH(program->arena, where.given, parameter.symbol);
        visit_open(where, visit, data);
    }
}
