// A condition that opens a loop's body and is the same in every step is checked once, before the
// loop, where it no longer keeps the loop from being tiled in time.
#include "passes/simplify/simplify.h"

static bool is_invariant(Arena *arena, Node *require, Symbols changing) {
    Contents contents = node_contents(arena, require);
    Symbols reads = contents_reads(&contents);
    EACH (symbol, reads)
        if (symbols_contain(changing, symbol))
            return false;
    return true;
}

// Stages that cannot fail make no difference to a condition after them.
static void lift_requirements(Arena *arena, Node *loop, Nodes *before) {
    Symbols changing = {0};
    symbols_add(&changing, loop->counter);
    EACH (carried, loop->carried)
        symbols_add(&changing, carried);
    Expr *runs = expr_binary(OP_LT, loop->counter->range.from, loop->counter->range.to);
    for (int at = 0; at < loop->body.nodes.count; at++) {
        Node *node = loop->body.nodes.items[at];
        bool is_check =
            node->kind == NODE_REQUIRE || (node->kind == NODE_LET && node->value->can_fail);
        if (is_check && is_invariant(arena, node, changing)) {
            node->value =
                expr_select(runs, node->value, expr_number(runs->program, node->value->type, 1));
            PUSH(arena, *before, node);
            REMOVE_AT(loop->body.nodes, at);
            at--;
            continue;
        }
        if ((node->kind != NODE_STAGE && node->kind != NODE_LET) || node_has_effect(arena, node))
            return;
        Symbols defined = node_definitions(node);
        EACH (symbol, defined)
            PUSH(arena, changing, symbol);
    }
}

void lift_invariant_requirements(Kernel *kernel, Region *region, void *data) {
    (void)data;
    Arena *arena = kernel->program->arena;
    Nodes nodes = {0};
    EACH (node, region->nodes) {
        if (node->kind == NODE_REPEAT)
            lift_requirements(arena, node, &nodes);
        PUSH(arena, nodes, node);
    }
    region->nodes = nodes;
}
