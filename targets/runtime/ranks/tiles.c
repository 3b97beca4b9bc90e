#include "targets/runtime/ranks/tiles.h"

// The field's axis that is this axis of the walker, or -1.
static int stn_field_axis(const stn_chain *chain, int rank, int axis) {
    if (axis == STN_LANE)
        return rank - 1;
    if (axis == STN_ROW)
        return chain->rank > 2 ? rank - 2 : -1;
    return chain->rank > 1 ? rank - chain->rank : -1;
}

stn_box stn_chain_box(const stn_chain *chain, int rank, const stn_region *region) {
    stn_box box = {{0, 0, 0}, {1, 1, 1}};
    for (int axis = 0; axis < STN_AXES; axis++) {
        int own = stn_field_axis(chain, rank, axis);
        box.from[axis] = own < 0 ? 0 : region->along[own].from;
        box.to[axis] = own < 0 ? 1 : region->along[own].to;
    }
    return box;
}

// This rank's block of a field that is cut like the first port's and is as large as any layer.
static stn_box stn_largest_block(const stn_context *context, const stn_rank_grid *grid,
                                 const stn_operand *model, const stn_plan *plan) {
    stn_region block = {0};
    for (int axis = 0; axis < STN_AXES; axis++) {
        int own = stn_field_axis(plan->chain, model->field->rank, axis);
        if (own >= 0)
            block.along[own] = stn_own_interval(
                context, grid, &(stn_axis){model->axes[own].dimension, -1, plan->whole[axis]});
    }
    return stn_chain_box(plan->chain, model->field->rank, &block);
}

stn_box stn_cover_blocks(const stn_context *context, const stn_rank_grid *grid,
                         const stn_operand *operands, stn_box *held, stn_plan *plan) {
    const stn_chain *chain = plan->chain;
    stn_box counted = stn_largest_block(context, grid, &operands[0], plan), all = counted;
    for (int p = 0; p < chain->port_count; p++) {
        held[p] = stn_chain_box(chain, operands[p].field->rank, &operands[p].own);
        if (chain->ports[p].output < 0 || stn_volume(&held[p]) == 0)
            continue;
        all = stn_volume(&all) > 0 ? all : held[p];
        for (int axis = 0; axis < STN_AXES; axis++) {
            all.from[axis] = stn_min(all.from[axis], held[p].from[axis]);
            all.to[axis] = stn_max(all.to[axis], held[p].to[axis]);
        }
    }
    for (int axis = 0; axis < STN_AXES; axis++) {
        plan->origin[axis] = all.from[axis];
        plan->extent[axis] = all.to[axis] - all.from[axis];
    }
    plan->held = held;
    return counted;
}

int stn_add_block_pieces(stn_context *context, const stn_rank_grid *grid, const stn_plan *plan,
                         const stn_operand *operands, stn_room *pieces) {
    const stn_chain *chain = plan->chain;
    for (const stn_job *job = plan->jobs;
         job < plan->jobs + plan->job_count && job->kind == STN_JOB_LOAD; job++) {
        const stn_operand *operand = &operands[job->port];
        int rank = operand->field->rank;
        stn_box box = stn_covered_box(plan, &job->halo);
        box = stn_inside(chain, stn_job_layer(plan, job, 0), &box, true);
        stn_region needed;
        for (int axis = 0; axis < rank - chain->rank; axis++) {
            int component = chain->ports[job->port].component[axis];
            needed.along[axis] = (stn_interval){component, component + 1};
        }
        for (int axis = 0; axis < STN_AXES; axis++)
            if (stn_field_axis(chain, rank, axis) >= 0)
                needed.along[stn_field_axis(chain, rank, axis)] =
                    (stn_interval){box.from[axis], box.to[axis]};
        if (stn_add_pieces(context, grid, pieces, job->port, operand->axes, rank, &needed))
            return STN_ERROR_MEMORY;
    }
    return STN_OK;
}
