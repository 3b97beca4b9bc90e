// Gives each nest and chain that touches what ranks cut a share: its part of the work, the halos
// that it needs, and the results that the ranks combine.
#include "passes/passes.h"
#include "passes/ranks/needs.h"
#include "passes/ranks/shares.h"

static Share *share_nest(Passes *passes, Action *action) {
    Work work = work_new(passes->program, action->nest->statements, action->nest->cells);
    if (!touches_cut(&work))
        return NULL;
    Share *share = NEW(passes->arena, Share, passes->program->distribution->site_count++);
    if (is_on_mesh(&work))
        share_mesh(&work, share);
    else
        share_grid(&work, share, !passes->for_device);
    Node stage = {NODE_STAGE, .statements = work.statements};
    EACH (cell, work.cells)
        PUSH(passes->arena, stage.outputs, (Output){cell});
    action->nest = nest_of_stage(passes->program, &stage);
    return share;
}

// The walker finds the halos of the ports. What a chain reads in place is fetched whole.
static Share *share_chain(Passes *passes, const Action *action) {
    const Chain *chain = action->chain;
    Share share = {.totals = chain->totals};
    EACH (port, chain->ports)
        PUSH(passes->arena, share.operands, (Operand){port.field, port.field});
    const Symbol *model = chain->ports.count > 0 ? chain->ports.items[0].field : NULL;
    for (int axis = 0; model && axis < model->rank; axis++)
        if (model->cut[axis])
            stretch_of(&share, cut_axis(model, axis), true);
    EACH (handover, chain->handovers)
        if (handover.log && share.stretches.count > 0)
            operand_of(&share, handover.log)->role = ROLE_LOGGED;
    Contents contents = chain_contents(passes->arena, chain);
    Symbols reads = contents_reads(&contents);
    EACH (field, reads) {
        if (!field_is_cut(field))
            continue;
        operand_of(&share, field)->role = ROLE_FETCHED;
        PUSH(passes->arena, share.needs, whole_need(&share, share.operands.count - 1));
    }
    if (share.stretches.count + share.needs.count == 0 &&
        (!action->reports_progress || passes->for_device))
        return NULL;
    share.site = passes->program->distribution->site_count++;
    return arena_copy(passes->arena, &share, sizeof share);
}

static void describe(Passes *passes, const Kernel *kernel, const Action *action) {
    static const char *const phrases[ROLE_COUNT] = {
        [ROLE_FETCHED] = "fetches the halo of",
        [ROLE_COPIED] = "fetches the halo of",
        [ROLE_HALOED] = "fetches the ghosts of",
        [ROLE_SCATTERED] = "sends its sums home for",
        [ROLE_ASSIGNED] = "sends its values home for",
        [ROLE_PARTIAL] = "combines all ranks' copies of",
        [ROLE_LOGGED] = "merges all ranks' copies of"};
    GString *text = arena_string(passes->arena);
    if (action->chain && action->share->stretches.count > 0)
        g_string_append(text, action->chain->counter ? "; one exchange serves each block of steps"
                                                     : "; one exchange serves the chain");
    EACH (operand, action->share->operands)
        if (phrases[operand.role])
            g_string_append_printf(text, "; %s `%s`",
                                   action->chain && operand.role == ROLE_FETCHED
                                       ? "fetches all of"
                                       : phrases[operand.role],
                                   operand.name->name);
    EACH (total, action->share->totals)
        g_string_append_printf(text, "; combines `%s`", total.cell->name);
    if (text->len > 0)
        remark(passes->report, kernel, action->span, "%s", text->str + 2);
}

static void share_action(Passes *passes, const Kernel *kernel, Action *action) {
    if (kernel_derives_space(kernel))
        return;
    if (action->kind == ACTION_NEST)
        action->share = share_nest(passes, action);
    if (action->kind == ACTION_TILED)
        action->share = share_chain(passes, action);
    if (action->share)
        describe(passes, kernel, action);
}

void pass_exchange(Passes *passes) {
    for_each_action(passes, share_action);
}
