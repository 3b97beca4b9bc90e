// Makes the body of a `repeat` a chain, so that each tile can take several steps.
#include "passes/passes.h"
#include "passes/pointwise.h"
#include "passes/tile/builder.h"

static int stepped_rank(const Node *loop) {
    int rank = 0;
    EACH (node, loop->body.nodes)
        rank = MAX(rank, loop_rank(node));
    return CLAMP(rank, 1, MAX_CHAIN_RANK);
}

static bool writes_log(const Node *loop, const Node *stage) {
    for (int i = 0; stage->outputs.count == 1 && i < loop->carried.count; i++)
        if (stage->outputs.items[0].prior == expr_of(loop->carried.items[i]))
            return is_log(loop, i);
    return false;
}

static void add_stage(Builder *builder, const Node *loop, const Node *stage) {
    Pointwise view;
    bool is_receiver = writes_log(loop, stage);
    if ((is_receiver || !as_pointwise(stage, &view)) && add_probe(builder, stage, is_receiver))
        return;
    if (is_receiver)
        refuse(builder, stage->span, "it records more than single points");
    add_group(builder, stage);
}

static void add_carried(Builder *builder, const Node *loop, int position) {
    Symbol *carried = loop->carried.items[position];
    Components *components =
        carried->rank > 0 && !is_log(loop, position) ? components_of(builder, carried) : NULL;
    if (components)
        components->is_produced = true;
    else if (carried->rank == 0)
        PUSH(builder->program->arena, builder->chain->clocks,
             (Clock){carried, loop->results.items[position], loop->arguments.items[position]});
    else if (!is_log(loop, position))
        refuse(builder, loop->span, "the loop carries `%s`, which is no field on its grid",
               carried->name);
}

static void add_step(Builder *builder, const Node *loop) {
    for (int i = 0; i < loop->carried.count; i++)
        add_carried(builder, loop, i);
    EACH (node, loop->body.nodes) {
        if (builder->chain->groups.count == MAX_GROUPS)
            refuse(builder, node->span, "a step has more than %d groups", MAX_GROUPS);
        if (builder->refusal)
            return;
        if (node->kind == NODE_LET)
            rewriter_replace(&builder->scalars, expr_of(node->results.items[0]),
                             rewrite_expr(&builder->scalars, node->value));
        if (node->kind == NODE_STAGE)
            add_stage(builder, loop, node);
        else if (node->kind != NODE_LET || node->value->can_fail)
            refuse(builder, node->span, "it is a branch, a call, a check or another loop");
    }
}

static void wind_clock(Builder *builder, const Node *loop, int position) {
    Expr *next = rewrite_expr(&builder->scalars, loop->body.results.items[position]);
    if (reads_the_chain(builder, next) || next->can_fail || next->has_block)
        refuse(builder, loop->span, "the loop carries `%s`, which depends on a field or a check",
               loop->carried.items[position]->name);
    EACH_REF (clock, builder->chain->clocks)
        if (clock->carried == loop->carried.items[position])
            clock->next = next;
}

static void hand_over(Builder *builder, const Node *loop, int position) {
    Symbol *result = loop->results.items[position];
    Symbol *next = loop->body.results.items[position]->symbol;
    Symbol *prior = loop->arguments.items[position]->symbol;
    if (!is_log(loop, position)) {
        add_output(builder, result, next, prior, loop->carried.items[position]);
        return;
    }
    EACH (node, loop->body.nodes)
        EACH (output, node->outputs)
            if (output.result == next)
                PUSH(builder->program->arena, builder->chain->handovers,
                     (Handover){result, prior, output.cell});
}

// The extents of a chain's layers are evaluated once, before it.
static void check_extents(Builder *builder, const Node *loop) {
    EACH (layer, builder->chain->layers)
        for (int axis = 0; axis < builder->chain->rank; axis++)
            if (rewrite_expr(&builder->scalars, layer.extents[axis]) != layer.extents[axis] ||
                depends_on_step(builder, layer.extents[axis]))
                refuse(builder, loop->span, "the shape of `%s` changes from step to step",
                       layer.name);
}

static void tile_in_time(Passes *passes, const Kernel *kernel, Node *loop) {
    Builder builder = builder_new(passes, stepped_rank(loop));
    builder.chain->counter = loop->counter;
    builder.chain->steps = loop->value;
    builder.chain->node_count = 1;
    add_step(&builder, loop);
    check_extents(&builder, loop);
    if (builder.chain->groups.count == 0)
        refuse(&builder, loop->span, "it has no stage");
    for (int i = 0; !builder.refusal && i < loop->carried.count; i++)
        (loop->carried.items[i]->rank == 0 ? wind_clock : hand_over)(&builder, loop, i);
    loop->chain = finish_chain(&builder, loop->span);
    if (loop->chain)
        remark(passes->report, kernel, loop->span,
               "tiled in time, %s a step; %s stepped in place, with no other copy",
               counted(passes->arena, loop->chain->groups.count, "group", "groups"),
               counted(passes->arena, loop->chain->handovers.count, "buffer", "buffers"));
    else
        remark(passes->report, kernel, loop->span, "not tiled in time, because of line %d: %s",
               span_line(builder.refused_at), builder.refusal);
}

static void tile_loops(Kernel *kernel, Region *region, void *passes) {
    EACH (node, region->nodes)
        if (node->kind == NODE_REPEAT)
            tile_in_time(passes, kernel, node);
}

void pass_time_tile(Passes *passes) {
    for_each_region(passes->program, tile_loops, passes);
}
