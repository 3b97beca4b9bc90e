#include "passes/simplify/simplify.h"

static void simplify_stage(const Passes *passes, const Kernel *kernel, Node *stage, Nodes *before) {
    int unrolled = unroll_stage(stage);
    if (unrolled > 0)
        remark(passes->report, kernel, stage->span, "unrolled %s",
               counted(passes->arena, unrolled, "small axis", "small axes"));
    reduce_to_formulas(stage);
    if (unfold_edges(stage, before))
        remark(passes->report, kernel, stage->span, "the edges now read at constant offsets");
}

static void simplify_stages(Kernel *kernel, Region *region, void *data) {
    const Passes *passes = data;
    Nodes nodes = {0};
    EACH (node, region->nodes) {
        if (node->kind == NODE_STAGE)
            simplify_stage(passes, kernel, node, &nodes);
        PUSH(passes->arena, nodes, node);
    }
    region->nodes = nodes;
}

void pass_simplify(Passes *passes) {
    for_each_region(passes->program, simplify_stages, passes);
    EACH (kernel, passes->program->kernels) {
        drop_unchanged_values(kernel);
        int dropped = drop_dead_code(kernel);
        if (dropped > 0)
            remark(passes->report, kernel, (Span){0}, "dropped %s that nothing reads",
                   counted(passes->arena, dropped, "stage or zero fill", "stages or zero fills"));
    }
    for_each_region(passes->program, lift_invariant_requirements, NULL);
}
