// Merges a stage into the one before it, where it reads that one's results only at its own point.
// A result that nothing else reads then lives in a register. Stages that meet at an offset are left
// to `tile`, which gives them a few rows of a tile to meet in.
#include "passes/pointwise.h"
#include "passes/simplify/simplify.h"

// Beyond this, a body spills its registers and is slow to compile.
enum { MAX_FUSED_EXPRS = 600 };

typedef struct {
    const Node *first;
    Pointwise view;
    bool reads_first, failed;
} Fusion;

static const Output *output_giving(const Node *stage, const Symbol *result) {
    EACH_REF (output, stage->outputs)
        if (output->result == result)
            return output;
    return NULL;
}

static Expr *forward_value(Rewriter *rewriter, Expr *expr) {
    Fusion *fusion = rewriter->data;
    const Output *output =
        expr->kind == EXPR_READ ? output_giving(fusion->first, expr->symbol) : NULL;
    if (!output)
        return expr;
    fusion->reads_first = true;
    for (int i = fusion->view.writes.count - 1; i >= 0 && !expr->has_rules; i--) {
        const Stmt *write = fusion->view.writes.items[i];
        if (write->cell != output->cell)
            continue;
        if (same_subscripts(write->subscripts.items, expr->operands, write->cell->rank))
            return write->value;
        if (!surely_apart(write->subscripts.items, expr->operands, write->cell->rank))
            break;
    }
    fusion->failed = true;
    return expr;
}

static bool same_box(Symbols a, Symbols b) {
    bool same = a.count == b.count && a.count > 0;
    for (int i = 0; same && i < a.count; i++)
        same = a.items[i]->range.from == b.items[i]->range.from &&
               a.items[i]->range.to == b.items[i]->range.to;
    return same;
}

// Loops and checks keep a body out of vectors, and should not drag a plain one along.
static bool is_straight(Pointwise view) {
    EACH (write, view.writes)
        if (write->value->has_block || write->value->can_fail)
            return false;
    return true;
}

static bool share_an_input(Arena *arena, Block a, Block b) {
    Contents first = block_contents(arena, a);
    Contents second = block_contents(arena, b);
    Symbols reads = contents_reads(&first);
    EACH (expr, second.exprs)
        if (expr->kind == EXPR_READ && expr->symbol->rank > 0 &&
            symbols_contain(reads, expr->symbol))
            return true;
    return false;
}

// An output that starts from one of the first stage's starts from what that one starts from.
static Output inherit_prior(const Fusion *fusion, Output output, Block *writes) {
    const Output *earlier =
        output.prior ? output_giving(fusion->first, expr_symbol(output.prior)) : NULL;
    if (!earlier)
        return output;
    EACH (write, fusion->view.writes)
        if (write->cell == earlier->cell)
            PUSH(output.cell->program->arena, *writes,
                 stmt_write(write->span, output.cell, write->subscripts.items, OP_NONE,
                            write->value));
    output.prior = earlier->prior;
    return output;
}

// Two writes to one cell stay in order only if both are at the iteration's own, same point.
static bool writes_agree(Block writes) {
    EACH (a, writes)
        EACH (b, writes)
            for (int axis = 0; a->cell == b->cell && axis < a->cell->rank; axis++)
                if (a->subscripts.items[axis] != b->subscripts.items[axis] &&
                    !(expr_is_constant(a->subscripts.items[axis]) &&
                      expr_is_constant(b->subscripts.items[axis])))
                    return false;
    return true;
}

static bool merge(Passes *passes, Node *first, const Node *second) {
    Fusion fusion = {first};
    Pointwise later;
    if (!as_pointwise(first, &fusion.view) || !as_pointwise(second, &later) ||
        !same_box(fusion.view.indices, later.indices) ||
        is_straight(fusion.view) != is_straight(later))
        return false;
    Rewriter rewriter = rewriter_new(passes->program);
    rewriter.after = forward_value;
    rewriter.data = &fusion;
    for (int i = 0; i < later.indices.count; i++)
        rewriter_replace(&rewriter, expr_of(later.indices.items[i]),
                         expr_of(fusion.view.indices.items[i]));
    Block moved = rewrite_block(&rewriter, later.writes);
    if (fusion.failed ||
        !(fusion.reads_first || share_an_input(passes->arena, fusion.view.writes, moved)))
        return false;

    Node merged = {NODE_STAGE, first->span};
    Pointwise view = {fusion.view.indices};
    EACH (write, fusion.view.writes)
        PUSH(passes->arena, view.writes, write);
    EACH (output, first->outputs)
        PUSH(passes->arena, merged.outputs, output);
    EACH (output, second->outputs)
        PUSH(passes->arena, merged.outputs, inherit_prior(&fusion, output, &view.writes));
    EACH (write, moved)
        PUSH(passes->arena, view.writes, write);
    if (block_contents(passes->arena, view.writes).exprs.count > MAX_FUSED_EXPRS ||
        !writes_agree(view.writes))
        return false;
    set_pointwise(&merged, first->span, view);
    *first = merged;
    return true;
}

// A scalar between two stages would keep them apart, so it moves up past those it does not read.
static void add_early(Arena *arena, Nodes *nodes, Node *let) {
    Contents contents = expr_contents(let->value);
    Symbols reads = contents_reads(&contents);
    PUSH(arena, *nodes, let);
    for (int at = nodes->count - 1; at > 0 && nodes->items[at - 1]->kind == NODE_STAGE; at--) {
        EACH (output, nodes->items[at - 1]->outputs)
            if (symbols_contain(reads, output.result))
                return;
        nodes->items[at] = nodes->items[at - 1];
        nodes->items[at - 1] = let;
    }
}

static void fuse_region(Kernel *kernel, Region *region, void *data) {
    Passes *passes = data;
    Nodes nodes = {0};
    EACH (node, region->nodes) {
        if (node->kind == NODE_LET)
            add_early(passes->arena, &nodes, node);
        else if (nodes.count > 0 && merge(passes, LAST(nodes), node))
            remark(passes->report, kernel, node->span, "joins the loop of line %d",
                   span_line(LAST(nodes)->span));
        else
            PUSH(passes->arena, nodes, node);
    }
    region->nodes = nodes;
}

void pass_fuse(Passes *passes) {
    for_each_region(passes->program, fuse_region, passes);
    EACH (kernel, passes->program->kernels)
        drop_dead_code(kernel);
}
