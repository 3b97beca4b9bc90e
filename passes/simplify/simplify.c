#include "passes/simplify/simplify.h"

static void simplify_stages(Kernel *kernel, Region *region, void *data) {
    const Passes *passes = data;
    EACH (node, region->nodes) {
        if (node->kind != NODE_STAGE)
            continue;
        int unrolled = unroll_stage(node);
        if (unrolled > 0)
            remark(passes->report, kernel, node->span, "unrolled %s",
                   counted(passes->arena, unrolled, "small axis", "small axes"));
        reduce_to_formulas(node);
    }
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
