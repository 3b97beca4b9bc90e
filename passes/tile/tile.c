// Makes chains of runs of stages, outside the loops that are tiled in time.
#include "ir/mesh.h"
#include "passes/passes.h"
#include "passes/pointwise.h"
#include "passes/tile/builder.h"
#include "passes/tile/rotate.h"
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
    Builder builder = builder_new(passes, MIN(loop_rank(nodes[0]), MAX_CHAIN_RANK));
    builder.chain->node_count = count;
    for (int i = 0; i < count; i++) {
        Pointwise view;
        if (as_reduction(nodes[i], &view))
            add_reduction(&builder, nodes[i], view);
        else
            add_group(&builder, nodes[i]);
    }
    int last = first + count - 1;
    for (int i = 0; i < count && !builder.refusal; i++) {
        EACH (output, nodes[i]->outputs) {
            if (last_use(&where->uses, output.result) <= last) // as any scalar's is
                continue;
            Symbol *input = input_to_overwrite(&builder, where, last, output.result);
            add_output(&builder, output.result, output.result, input, input);
        }
    }
    if (builder.chain->handovers.count + builder.chain->totals.count == 0)
        refuse(&builder, nodes[0]->span, "nothing reads its results");
    finish_chain(&builder, nodes[0]->span);
    return builder;
}

// A stage on a face of a field, or one that reads nothing, gains nothing from a pass over tiles.
// One over a set belongs in the tiles of its mesh.
static bool is_worth_tiling(const Node *node) {
    Pointwise view;
    if (!as_pointwise(node, &view) || view.indices.count == 0 || whole_set(view.indices.items[0]))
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
            bool is_stored = write.layer < 0;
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

// Reductions come last, since their results are not there until the chain ends.
static bool may_follow(const Chain *chain, const Node *first, const Node *next, bool takes_totals) {
    Pointwise view;
    if (next->chain)
        return false;
    if (as_reduction(next, &view))
        return takes_totals;
    return is_worth_tiling(next) && loop_rank(next) == loop_rank(first) && chain->totals.count == 0;
}

// The builder has a refusal if even the first stage makes no chain.
static Builder longest_run(Passes *passes, const Surroundings *where, int first,
                           bool takes_totals) {
    Nodes nodes = where->region->nodes;
    Builder best = build_run(passes, where, first, 1);
    for (int count = 2;
         !best.refusal && count <= MAX_GROUPS && first + count <= nodes.count &&
         may_follow(best.chain, nodes.items[first], nodes.items[first + count - 1], takes_totals);
         count++) {
        Builder longer = build_run(passes, where, first, count);
        if (longer.refusal)
            break;
        best = longer;
    }
    return best;
}

static bool reads_neighbours(const Chain *chain) {
    EACH_REF (group, chain->groups)
        EACH (reach, group->reads)
            for (int axis = 0; axis < chain->rank; axis++)
                if (reach.low[axis] != 0 || reach.high[axis] != 0)
                    return true;
    return false;
}

static void tile_from(Passes *passes, const Surroundings *where, int first) {
    Node *node = where->region->nodes.items[first];
    Pointwise view;
    bool is_reduction = as_reduction(node, &view);
    if (is_reduction ? view.indices.count < 2 : !is_worth_tiling(node)) {
        remark(passes->report, where->kernel, node->span, "plain loops: it %s",
               is_reduction      ? "is a reduction along one axis"
               : loop_rank(node) ? "runs over a set, or only fills a field or a face"
                                 : "is no formula at each point of a box");
        return;
    }
    Builder builder = longest_run(passes, where, first, is_reduction);
    if (passes->for_device && !reads_neighbours(builder.chain))
        refuse(&builder, node->span, "it reads no neighbours");
    if (builder.refusal) {
        remark(passes->report, where->kernel, node->span, "plain loops: %s", builder.refusal);
        return;
    }
    node->chain = builder.chain;
    describe_chain(passes, where, node);
}

static void tile_region(const Surroundings *where, void *passes) {
    Nodes nodes = where->region->nodes;
    for (int at = 0; at < nodes.count; at += nodes_covered(nodes.items[at]))
        if (nodes.items[at]->kind == NODE_STAGE && !nodes.items[at]->chain)
            tile_from(passes, where, at);
}

void pass_tile(Passes *passes) {
    for_each_open_region(passes->program, tile_region, passes);
}

// Stages that read no neighbours are left to `slabs`, whose loops cost less to start.
static void tile_with_totals(const Surroundings *where, void *passes) {
    Nodes nodes = where->region->nodes;
    for (int at = 0; at < nodes.count;) {
        Node *node = nodes.items[at];
        Builder builder =
            is_worth_tiling(node) ? longest_run(passes, where, at, true) : (Builder){0};
        const Chain *chain = builder.refusal ? NULL : builder.chain;
        if (chain && chain->totals.count > 0 && reads_neighbours(chain)) {
            node->chain = builder.chain;
            describe_chain(passes, where, node);
        }
        at += chain ? chain->node_count : 1;
    }
}

void pass_totals(Passes *passes) {
    for_each_region(passes->program, rotate_reductions, passes);
    for_each_open_region(passes->program, tile_with_totals, passes);
}
