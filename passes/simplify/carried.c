#include "passes/simplify/carried.h"

static void add_breaks(Arena *arena, Handovers *lists, Region *region) {
    EACH (node, region->nodes) {
        if (node->kind == NODE_BREAK)
            PUSH(arena, *lists, &node->arguments);
        if (node->kind == NODE_BRANCH) {
            add_breaks(arena, lists, &node->body);
            add_breaks(arena, lists, &node->otherwise);
        }
    }
}

Handovers handovers_of(Arena *arena, Node *node) {
    Handovers lists = {0};
    if (node->kind == NODE_REPEAT) {
        PUSH(arena, lists, &node->arguments);
        add_breaks(arena, &lists, &node->body);
    } else if (!node->otherwise.breaks) {
        PUSH(arena, lists, &node->otherwise.results);
    }
    if (!node->body.breaks)
        PUSH(arena, lists, &node->body.results);
    return lists;
}

void remove_carried(Arena *arena, Node *node, int position) {
    Handovers lists = handovers_of(arena, node);
    EACH (list, lists)
        REMOVE_AT(*list, position);
    REMOVE_AT(node->results, position);
    if (node->kind == NODE_REPEAT)
        REMOVE_AT(node->carried, position);
}

// The one value that a position ever has, or NULL.
static Expr *only_value(Rewriter *renamer, Node *node, int position) {
    Handovers lists = handovers_of(renamer->program->arena, node);
    Expr *itself = node->kind == NODE_REPEAT ? expr_of(node->carried.items[position]) : NULL;
    Expr *only = NULL;
    EACH (list, lists) {
        Expr *value = list->items[position];
        value = expr_is_field(value) ? expr_of(rewriter_symbol(renamer, value->symbol)) : value;
        if (value != itself && only && value != only)
            return NULL;
        only = value == itself ? only : value;
    }
    // What leaves a branch by its only way may be defined inside it.
    if (only && lists.count == 1 && node->kind == NODE_BRANCH) {
        Contents inside = node_contents(renamer->program->arena, node);
        Contents used = expr_contents(only);
        Symbols reads = contents_reads(&used);
        EACH (inner, inside.nodes)
            EACH (symbol, reads)
                if (symbols_contain(node_definitions(inner), symbol))
                    return NULL;
    }
    return only;
}

static void drop_in_region(Rewriter *renamer, Region *region) {
    Arena *arena = renamer->program->arena;
    Nodes nodes = {0};
    EACH (node, region->nodes) {
        drop_in_region(renamer, &node->body);
        drop_in_region(renamer, &node->otherwise);
        bool carries = node->kind == NODE_REPEAT || node->kind == NODE_BRANCH;
        for (int position = node->results.count - 1; carries && position >= 0; position--) {
            Expr *only = only_value(renamer, node, position);
            if (!only)
                continue;
            define_as(renamer, &nodes, node->span, node->results.items[position], only);
            if (node->kind == NODE_REPEAT)
                define_as(renamer, &nodes, node->span, node->carried.items[position], only);
            remove_carried(arena, node, position);
        }
        PUSH(arena, nodes, node);
    }
    region->nodes = nodes;
}

void drop_unchanged_values(Kernel *kernel) {
    Rewriter renamer = rewriter_new(kernel->program);
    drop_in_region(&renamer, &kernel->body);
    rewrite_region(&renamer, &kernel->body);
}
