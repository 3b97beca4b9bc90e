// Finds the chains: whole `repeat` loops first, then runs of stages in what remains.
#include "passes/passes.h"
#include "passes/pointwise.h"
#include "passes/tile/builder.h"
#include "passes/uses.h"

// A longer chain recomputes more at the edges of its tiles than it saves.
enum { MAX_GROUPS = 16 };

// The number of axes that a stage loops over, or 0 if it is not pointwise.
static int loop_rank(const Node *node) {
    Pointwise view;
    return as_pointwise(node, &view) ? view.indices.count : 0;
}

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
    Builder builder = builder_new(passes->program, stepped_rank(loop));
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

// An input that the chain is the last to read, and whose buffer `result` can take over.
static Symbol *input_to_overwrite(const Builder *builder, const Surroundings *where, int last,
                                  const Symbol *result) {
    Symbol *best = NULL;
    EACH (input, builder->fields)
        if (!input->is_produced && !symbols_contain(builder->whole_reads, input->field) &&
            may_overwrite(where, last, input->field, result) &&
            (!best || input->field->home == result->home))
            best = input->field;
    return best;
}

static Builder build_run(Passes *passes, const Surroundings *where, int first, int count) {
    Node **nodes = where->region->nodes.items + first;
    Builder builder = builder_new(passes->program, MIN(loop_rank(nodes[0]), MAX_CHAIN_RANK));
    builder.chain->node_count = count;
    for (int i = 0; i < count; i++)
        add_group(&builder, nodes[i]);
    int last = first + count - 1;
    for (int i = 0; i < count && !builder.refusal; i++) {
        EACH (output, nodes[i]->outputs) {
            if (last_use(&where->uses, output.result) <= last)
                continue;
            Symbol *input = input_to_overwrite(&builder, where, last, output.result);
            add_output(&builder, output.result, output.result, input, input);
        }
    }
    if (builder.chain->handovers.count == 0)
        refuse(&builder, nodes[0]->span, "nothing reads its results");
    finish_chain(&builder, nodes[0]->span);
    return builder;
}

// A stage on a face of a field, or one that reads nothing, gains nothing from a pass over tiles.
static bool is_worth_tiling(const Node *node) {
    Pointwise view;
    if (!as_pointwise(node, &view) || view.indices.count == 0)
        return false;
    bool computes = false;
    EACH (write, view.writes) {
        computes |= !expr_is_closed(write->value);
        for (int axis = 0; axis < write->cell->rank; axis++)
            if (expr_is_closed(write->subscripts.items[axis]) &&
                !expr_is_constant(write->cell->extents[axis]))
                return false;
    }
    return computes;
}

static void describe_chain(Passes *passes, const Surroundings *where, const Node *first) {
    const Chain *chain = first->chain;
    int inner = 0;
    for (int i = 0; i < chain->groups.count; i++) {
        EACH (write, chain->groups.items[i].writes) {
            bool is_stored = false;
            EACH (port, chain->ports)
                is_stored |= port.output == write.layer;
            inner += !is_stored;
        }
    }
    remark(passes->report, where->kernel, first->span,
           "one pass over tiles for %s; %s only in rings of rows",
           counted(passes->arena, chain->groups.count, "group", "groups"),
           counted(passes->arena, inner, "inner value lives", "inner values live"));
}

// Returns the number of nodes that it has dealt with.
static int tile_from(Passes *passes, const Surroundings *where, int first) {
    Nodes nodes = where->region->nodes;
    Node *node = nodes.items[first];
    if (!is_worth_tiling(node)) {
        if (node->kind == NODE_STAGE)
            remark(passes->report, where->kernel, node->span, "plain loops: it %s",
                   loop_rank(node) ? "only fills a field or a face"
                                   : "is no formula at each point of a box");
        return 1;
    }
    for (int count = 1; count <= MAX_GROUPS && first + count <= nodes.count; count++) {
        if (!is_worth_tiling(nodes.items[first + count - 1]) ||
            loop_rank(nodes.items[first + count - 1]) != loop_rank(node))
            break;
        Builder builder = build_run(passes, where, first, count);
        if (builder.refusal && count == 1)
            remark(passes->report, where->kernel, node->span, "plain loops: %s", builder.refusal);
        if (builder.refusal)
            break;
        node->chain = builder.chain;
    }
    if (node->chain)
        describe_chain(passes, where, node);
    return node->chain ? node->chain->node_count : 1;
}

static void tile_region(const Surroundings *where, void *passes) {
    for (int at = 0; at < where->region->nodes.count;)
        at += tile_from(passes, where, at);
}

void pass_tile(Passes *passes) {
    for_each_open_region(passes->program, tile_region, passes);
}
