// Gives each innermost loop and each group a second body for the points away from the boundaries,
// free of rules and guards. The first body keeps what remains, so there are two and not 27.
#include "passes/interior/assume.h"
#include "passes/interior/cases.h"
#include "passes/interior/loops.h"
#include "passes/interior/narrow.h"
#include "passes/passes.h"

// The group away from the ends of its first axes, or NULL if it is no simpler there.
static Group *interior_along(Program *program, const Chain *chain, const Group *group, int axes) {
    Assumptions assumptions = {{group->indices.items, axes}};
    Rewriter rewriter = assuming_rewriter(program, &assumptions);
    Group inner = *group;
    bool narrows = !chain->stream && narrow_reads(chain, &inner, &rewriter);
    inner.writes.count = inner.writes.capacity = 0;
    EACH (write, group->writes) {
        write.value = rewrite_expr(&rewriter, write.value);
        PUSH(program->arena, inner.writes, write);
    }
    for (int axis = 0; axis < group->indices.count; axis++) {
        inner.from[axis] = assumptions.from[axis];
        inner.to[axis] = assumptions.to[axis];
    }
    return assumptions.has_assumed || narrows ? arena_copy(program->arena, &inner, sizeof inner)
                                              : NULL;
}

static int vector_flops(const Group *group) {
    Contents contents = group_contents(group);
    return count_flops(&contents);
}

// A test along the lanes is a cheap mask, where an edge costs a vector in each row. So the lanes
// get edges only if much of the arithmetic is for the ends alone.
static bool specialise_group(Program *program, const Chain *chain, Group *group) {
    split_into_cases(program, group);
    Group *masked = interior_along(program, chain, group, chain->rank - 1);
    Group *bare = interior_along(program, chain, group, chain->rank);
    bool is_much_simpler =
        bare && 4 * vector_flops(bare) < 3 * vector_flops(masked ? masked : group);
    group->interior = is_much_simpler || chain->stream ? bare : masked;
    return group->interior != NULL;
}

static void find_interiors(Passes *passes, const Kernel *kernel, Action *action) {
    if (action->kind == ACTION_TILED)
        EACH_REF (group, action->chain->groups)
            if (specialise_group(passes->program, action->chain, group))
                remark(
                    passes->report, kernel, group->span,
                    "whole blocks get a body without tests of position, and with tighter bounds");
    if (action->kind != ACTION_NEST || passes->for_device || action->nest->lane_bytes)
        return;
    Tally tally = split_interiors(passes->program, &action->nest->statements);
    if (tally.splits + tally.vectors > 0)
        remark(passes->report, kernel, action->span,
               "%s split from the edges, %d left to the C compiler to vectorise",
               counted(passes->arena, tally.splits, "loop", "loops"), tally.vectors);
}

void pass_interior(Passes *passes) {
    for_each_action(passes, find_interiors);
}
