#include "passes/copy.h"

static Symbol *copy_symbol(Copier *copier, Symbol *old) {
    Rewriter *rewriter = &copier->rewriter;
    Symbol *fresh = symbol_like(old, old->kind);
    fresh->home = copier->homes ? copier->homes[old->home] : old->home;
    fresh->table = old->table;
    for (int axis = 0; axis < old->rank; axis++)
        fresh->extents[axis] = rewrite_expr(rewriter, old->extents[axis]);
    fresh->range = old->range;
    fresh->range.to = rewrite_expr(rewriter, old->range.to);
    rewriter_rename(rewriter, old, fresh);
    return fresh;
}

static Symbols copy_symbols(Copier *copier, Symbols old) {
    Symbols fresh = {0};
    EACH (symbol, old)
        PUSH(symbol->program->arena, fresh, copy_symbol(copier, symbol));
    return fresh;
}

Node *copy_node(Copier *copier, const Node *old) {
    Arena *arena = copier->rewriter.program->arena;
    Node *node = arena_copy(arena, old, sizeof *old);
    node->counter = old->counter ? copy_symbol(copier, old->counter) : NULL;
    node->carried = copy_symbols(copier, old->carried);
    node->results = copy_symbols(copier, old->results);
    node->outputs.count = node->outputs.capacity = 0;
    EACH (output, old->outputs) {
        output.cell = copy_symbol(copier, output.cell);
        output.result = copy_symbol(copier, output.result);
        PUSH(arena, node->outputs, output);
    }
    node->body = node->otherwise = (Region){0};
    rewrite_node(&copier->rewriter, node);
    node->body = copy_region(copier, &old->body);
    node->otherwise = copy_region(copier, &old->otherwise);
    return node;
}

Region copy_region(Copier *copier, const Region *old) {
    Region region = {.breaks = old->breaks};
    EACH (node, old->nodes)
        PUSH(copier->rewriter.program->arena, region.nodes, copy_node(copier, node));
    region.results = rewrite_exprs(&copier->rewriter, old->results);
    return region;
}
