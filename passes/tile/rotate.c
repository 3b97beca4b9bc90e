#include "passes/tile/rotate.h"

#include "passes/pointwise.h"
#include "passes/simplify/carried.h"

// The last stage of a step that is no reduction, if nothing else follows it.
static const Node *last_writer(const Region *body) {
    Pointwise view;
    int at = body->nodes.count - 1;
    while (at >= 0 && as_reduction(body->nodes.items[at], &view))
        at--;
    return at >= 0 && as_pointwise(body->nodes.items[at], &view) ? body->nodes.items[at] : NULL;
}

// Of all that changes in the loop, it may read only fields that the last writer gives.
static bool can_rotate(Arena *arena, const Node *loop, Node *stage) {
    Pointwise view;
    const Node *writer = last_writer(&loop->body);
    if (!writer || !as_reduction(stage, &view))
        return false;
    Contents contents = node_contents(arena, stage);
    Symbols reads = contents_reads(&contents);
    bool is_fed = false;
    for (int i = 0; i < loop->carried.count; i++) {
        if (!symbols_contain(reads, loop->carried.items[i]))
            continue;
        if (!symbols_contain(node_definitions(writer), expr_symbol(loop->body.results.items[i])))
            return false;
        is_fed = true;
    }
    EACH (node, loop->body.nodes) {
        Symbols defined = node_definitions(node);
        EACH (symbol, defined)
            if (symbols_contain(reads, symbol))
                return false;
    }
    return is_fed && !symbols_contain(reads, loop->counter) && needs_no_guard(&contents);
}

// The same reduction of the given fields in place of the carried ones.
static Node *reduction_of(const Node *loop, const Node *stage, Exprs values) {
    Program *program = loop->counter->program;
    Output output = stage->outputs.items[0];
    Contents contents = node_contents(program->arena, (Node *)stage);
    Rewriter rewriter = rewriter_new(program);
    for (int i = 0; i < loop->carried.count; i++)
        if (symbols_contain(contents_reads(&contents), loop->carried.items[i]))
            rewriter_rename(&rewriter, loop->carried.items[i], values.items[i]->symbol);
    Node *copy =
        NEW(program->arena, Node, NODE_STAGE, stage->span, .statements = stage->statements);
    PUSH(program->arena, copy->outputs,
         (Output){symbol_like(output.cell, SYMBOL_CELL), symbol_like(output.result, SYMBOL_VALUE),
                  output.prior});
    rewriter_rename(&rewriter, output.cell, copy->outputs.items[0].cell);
    rewrite_node(&rewriter, copy);
    return copy;
}

static void rotate(Arena *arena, Node *loop, const Node *stage, Nodes *before) {
    Symbol *total = stage->outputs.items[0].result;
    Node *first = reduction_of(loop, stage, loop->arguments);
    Node *next = reduction_of(loop, stage, loop->body.results);
    PUSH(arena, *before, first);
    PUSH(arena, loop->body.nodes, next);
    Handovers lists = handovers_of(arena, loop);
    EACH (list, lists)
        PUSH(arena, *list, expr_of(total));
    LAST(loop->arguments) = expr_of(first->outputs.items[0].result);
    LAST(loop->body.results) = expr_of(next->outputs.items[0].result);
    PUSH(arena, loop->carried, total);
    PUSH(arena, loop->results, symbol_like(total, SYMBOL_VALUE));
}

void rotate_reductions(Kernel *kernel, Region *region, void *data) {
    const Passes *passes = data;
    Nodes nodes = {0};
    EACH (loop, region->nodes) {
        bool is_open = loop->kind == NODE_REPEAT && !loop->chain && !loop->body.breaks;
        for (int at = 0; is_open && at < loop->body.nodes.count; at++) {
            Node *stage = loop->body.nodes.items[at];
            if (!can_rotate(passes->arena, loop, stage))
                continue;
            REMOVE_AT(loop->body.nodes, at);
            at--;
            rotate(passes->arena, loop, stage, &nodes);
            remark(passes->report, kernel, stage->span,
                   "the reduction moves to the end of the step before");
        }
        PUSH(passes->arena, nodes, loop);
    }
    region->nodes = nodes;
}
