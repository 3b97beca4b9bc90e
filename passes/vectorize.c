// Gives each group its lanes: as many as a register holds of its widest value. Integers are as wide
// as their bounds need, so a sum of bytes does not run in 64-bit lanes.
#include "passes/passes.h"

static int bytes_needed(const Expr *expr) {
    if (type_is_float(expr->type))
        return type_info[expr->type].bytes;
    int bytes = 1;
    while (bytes < 8 && (expr->least < -(INT64_C(1) << (8 * bytes - 1)) ||
                         expr->most >= INT64_C(1) << (8 * bytes - 1)))
        bytes *= 2;
    return bytes;
}

static int widest(const Group *group, Expr *expr, GHashTable *seen) {
    if (!g_hash_table_add(seen, expr))
        return 1;
    Op op = OP_NONE;
    Expr *bound = NULL;
    int bytes = bytes_needed(expr);
    if (expr->kind == EXPR_READ && varies_by_lane(group, expr)) // it is loaded as it lies in memory
        bytes = MAX(bytes, type_info[expr->type].bytes);
    if (!varies_by_lane(group, expr) || expr->kind == EXPR_READ ||
        as_lane_test(group, expr, &op, &bound))
        return bytes;
    for (int i = 0; i < expr->count; i++) {
        int operand = widest(group, expr->operands[i], seen);
        bytes = MAX(bytes, operand);
    }
    return bytes;
}

static void choose_lanes(Group *group) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    EACH (write, group->writes) {
        int inside = widest(group, write.value, seen);
        group->lane_bytes = MAX(group->lane_bytes, MAX(type_info[write.value->type].bytes, inside));
    }
}

static bool is_read(const Chain *chain, int layer) {
    EACH (group, chain->groups)
        EACH (reach, group.reads)
            if (reach.layer == layer)
                return true;
    return false;
}

static void vectorize(Passes *passes, const Kernel *kernel, Action *action) {
    if (action->kind != ACTION_TILED)
        return;
    EACH_REF (group, action->chain->groups) {
        Group *blocks = group_for_blocks(group);
        choose_lanes(blocks);
        group->lane_bytes = blocks->lane_bytes; // the rings' margins are for the blocks' vectors
        choose_lanes(group);
        EACH_REF (write, blocks->writes)
            EACH (port, action->chain->ports)
                write->can_stream |= port.output == write->layer && port.input < 0 &&
                                     !is_read(action->chain, write->layer) &&
                                     type_info[write->value->type].bytes == blocks->lane_bytes;
        remark(passes->report, kernel, group->span, "vectors with %d-bit lanes",
               8 * blocks->lane_bytes);
    }
}

void pass_vectorize(Passes *passes) {
    for_each_action(passes, vectorize);
}
