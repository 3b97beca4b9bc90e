// Makes chains of runs of stages, outside the loops that are tiled in time.
#include "passes/passes.h"
#include "passes/pointwise.h"
#include "passes/tile/builder.h"
#include "passes/uses.h"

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
