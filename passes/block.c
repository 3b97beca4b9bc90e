// Register blocking: neighbouring rows read many of the same vectors, so an iteration that computes
// several loads each of those once. The rows of a reduction have sums of their own, which overlap.
#include "passes/passes.h"

// The values that a block may compute before it is likely to spill registers.
enum { BLOCK_BUDGET = 160, MAX_BLOCK = 4 };

static bool shares_along(const Group *group, int axis) {
    EACH (reach, group->reads)
        if (reach.low[axis] != reach.high[axis])
            return true;
    return false;
}

static int vector_values(const Group *group) {
    Contents contents = group_contents(group);
    int count = 0;
    EACH (expr, contents.exprs)
        count += varies_by_lane(group, expr) && (expr->type != TYPE_I64 || expr->reads_field);
    return count;
}

static void block_group(Passes *passes, const Kernel *kernel, Group *group) {
    int size = vector_values(group);
    int rows = 1;
    for (int round = 0; round < 2; round++) {
        for (int axis = group->indices.count - 2; axis >= 0; axis--) {
            if ((shares_along(group, axis) || group_is_reduction(group)) && 2 * rows <= MAX_BLOCK &&
                2 * rows * size <= BLOCK_BUDGET) {
                group->block[axis] *= 2;
                rows *= 2;
            }
        }
    }
    if (rows > 1)
        remark(passes->report, kernel, group->span, "%d rows at a time", rows);
    else
        remark(passes->report, kernel, group->span, "one row at a time: %s",
               2 * size > BLOCK_BUDGET ? "the body fills the registers" : "rows share no loads");
}

static void block(Passes *passes, const Kernel *kernel, Action *action) {
    if (action->kind == ACTION_TILED)
        EACH_REF (group, action->chain->groups)
            block_group(passes, kernel, group_for_blocks(group));
}

void pass_block(Passes *passes) {
    for_each_action(passes, block);
}
