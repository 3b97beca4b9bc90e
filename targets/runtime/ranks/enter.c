// The start of a call: finds the global sizes, cuts them, and checks this rank's blocks.
#include "targets/runtime/ranks/ranks.h"

#include <string.h>

stn_interval stn_block_interval(const stn_context *context, const stn_axis *axis) {
    const stn_ranks *ranks = context->ranks;
    if (axis->dimension >= 0 && ranks->tables->dimensions[axis->dimension].kind != STN_OF_GRID)
        return (stn_interval){0, ranks->sets[axis->dimension].count};
    return stn_own_interval(context, &ranks->grid, axis);
}

int stn_parameter_axes(stn_context *context, int kernel, int parameter, stn_axis *axes) {
    const stn_parameter_info *info = &context->module->kernels[kernel].parameters[parameter];
    const int *dimensions = context->ranks->tables->kernels[kernel].dimensions[parameter];
    int64_t shape[STN_MAX_RANK];
    if (stn_evaluate_shape(context, info->name, info->extents, info->rank, shape))
        return context->status;
    for (int axis = 0; axis < info->rank; axis++) {
        const stn_extent *extent = info->extents[axis];
        axes[axis] =
            (stn_axis){dimensions[axis],
                       extent->kind == STN_EXTENT_POINTS ? (int)extent->value : -1, shape[axis]};
    }
    return STN_OK;
}

static void stn_cut_grid(stn_context *context, const stn_kernel_layout *layout) {
    stn_ranks *ranks = context->ranks;
    int dimensions = ranks->tables->dimension_count;
    if (!ranks->stated.divisions || layout->is_on_mesh) {
        ranks->grid.number = ranks->rank;
        stn_choose_grid(context, layout, dimensions, &ranks->grid);
        return;
    }
    ranks->grid.number = ranks->stated.number;
    ranks->grid.rank_at = ranks->stated.rank_at;
    memcpy(ranks->grid.divisions, ranks->stated.divisions,
           (size_t)dimensions * sizeof(stn_division));
}

static int64_t stn_hash_all(int64_t digest, const int64_t *items, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        digest = stn_hash(digest, items[i]);
    return digest;
}

static int64_t stn_space_digest(stn_context *context, int space) {
    stn_binding *binding = &context->bindings[space];
    const stn_space *bound = &binding->space;
    if (binding->digest == 0)
        binding->digest = stn_hash_all(
            1, bound->start ? bound->column : (const int64_t *)bound->values.data, bound->count);
    return binding->digest;
}

// Adds what all ranks must have alike to cut the kernel's fields alike.
static int64_t stn_hash_shapes(stn_context *context, int64_t digest, int number) {
    const stn_kernel_info *kernel = &context->module->kernels[number];
    digest = stn_hash(digest, number);
    for (int i = 0; i < kernel->size_count; i++)
        if (context->size_states[kernel->sizes[i]].is_needed)
            digest = stn_hash(digest, context->sizes[kernel->sizes[i]]);
    for (int i = 0; i < kernel->space_count; i++)
        digest = stn_hash(digest, stn_space_digest(context, kernel->spaces[i]));
    return digest;
}

int stn_decompose(stn_context *context, int kernel, int64_t topic) {
    stn_ranks *ranks = context->ranks;
    const stn_kernel_layout *layout = &ranks->tables->kernels[kernel];
    stn_cut_grid(context, layout);
    if (stn_agree(context, stn_hash_shapes(context, topic, kernel), NULL, 0) ||
        !layout->is_on_mesh || stn_partition_sets(context, &context->module->kernels[kernel]))
        return context->status;
    bool is_stale = ranks->binds != context->binds;
    if (stn_agree_on_any(context, STN_ON_TABLES, &is_stale) ||
        (is_stale && stn_find_ghosts(context)))
        return context->status;
    for (int s = 0; ranks->updates != context->updates && s < context->module->space_count; s++)
        stn_copy_local_values(context, s);
    ranks->binds = context->binds;
    ranks->updates = context->updates;
    return STN_OK;
}

static int64_t stn_hash_scalars(const stn_kernel_info *kernel, const stn_host_argument *arguments) {
    int64_t digest = 0;
    for (int p = 0; p < kernel->parameter_count; p++) {
        const stn_parameter_info *parameter = &kernel->parameters[p];
        if (parameter->rank == 0 && parameter->intent != STN_OUT && arguments[p].data)
            digest = stn_hash(digest, stn_load(parameter->type, arguments[p].data).i);
    }
    return digest;
}

// The kernel's description, in which each axis that is cut has the length that was given for it. It
// then says nothing of sizes, and the rest of the call takes a block as it would a whole field.
static int stn_describe_blocks(stn_context *context, int number,
                               const stn_host_argument *arguments) {
    stn_ranks *ranks = context->ranks;
    const stn_kernel_info *kernel = ranks->kernel = &context->module->kernels[number];
    int64_t count = kernel->parameter_count;
    stn_parameter_info *parameters = (stn_parameter_info *)stn_resize(
        context, &ranks->parameters, count * (int64_t)sizeof(stn_parameter_info));
    stn_extent *extents = (stn_extent *)stn_resize(
        context, &ranks->extents, count * STN_MAX_RANK * (int64_t)sizeof(stn_extent));
    if (!parameters || !extents)
        return STN_ERROR_MEMORY;
    ranks->local = *kernel;
    ranks->local.parameters = parameters;
    for (int p = 0; p < count; p++) {
        parameters[p] = kernel->parameters[p];
        for (int axis = 0; axis < parameters[p].rank; axis++) {
            if (ranks->tables->kernels[number].dimensions[p][axis] < 0)
                continue;
            *extents = (stn_extent){STN_EXTENT_CONSTANT,
                                    arguments[p].shape ? arguments[p].shape[axis] : 0, NULL, NULL};
            parameters[p].extents[axis] = extents++;
        }
    }
    return STN_OK;
}

// `shape` receives that of the block.
static int stn_check_block(stn_context *context, int kernel, int parameter, const int64_t *given,
                           int64_t *shape) {
    const stn_parameter_info *info = &context->module->kernels[kernel].parameters[parameter];
    stn_axis axes[STN_MAX_RANK] = {{0, 0, 0}};
    int64_t whole[STN_MAX_RANK];
    bool fits = true;
    if (stn_parameter_axes(context, kernel, parameter, axes))
        return context->status;
    for (int axis = 0; axis < info->rank; axis++) {
        stn_interval own = stn_block_interval(context, &axes[axis]);
        whole[axis] = axes[axis].extent;
        shape[axis] = own.to - own.from;
        fits &= !given || given[axis] == shape[axis];
    }
    if (fits)
        return STN_OK;
    stn_fail_shape(context, info->name, given, info->rank);
    stn_say(context, " on rank %d, whose block is ", context->ranks->rank);
    stn_say_list(context, shape, info->rank);
    stn_say(context, " of the global shape ");
    return stn_say_list(context, whole, info->rank);
}

// `shapes` may be NULL.
static int stn_take_blocks(stn_context *context, int kernel, const stn_host_argument *arguments,
                           int64_t *shapes) {
    if (!stn_connect(context) || stn_describe_blocks(context, kernel, arguments) ||
        stn_prepare_kernel(context, &context->ranks->local, arguments) ||
        stn_decompose(context, kernel, stn_hash_scalars(&context->ranks->local, arguments)))
        return context->status;
    int64_t shape[STN_MAX_RANK];
    for (int p = 0; p < context->module->kernels[kernel].parameter_count; p++)
        if (stn_check_block(context, kernel, p, arguments[p].shape,
                            shapes ? shapes + p * STN_MAX_RANK : shape))
            return context->status;
    return STN_OK;
}

// No rank writes anything until all have accepted their arguments.
static int stn_run_on_ranks(stn_context *context, const stn_kernel_info *local,
                            stn_argument *arguments) {
    (void)local;
    const stn_ranks *ranks = context->ranks;
    if (stn_agree(context, STN_ON_START, NULL, 0))
        return context->status;
    for (int s = 0; s < context->module->space_count; s++)
        if (ranks->spaces[s].exists)
            context->spaces[s] = ranks->spaces[s].space;
    int status = ranks->kernel->run(context, ranks->kernel, arguments);
    for (int s = 0; s < context->module->space_count; s++)
        context->spaces[s] = context->bindings[s].space;
    return status;
}

int stn_enter_ranks(stn_context *context, const stn_kernel_info **kernel,
                    const stn_host_argument *arguments) {
    if (stn_take_blocks(context, (int)(*kernel - context->module->kernels), arguments, NULL))
        return context->status;
    context->ranks->local.run = stn_run_on_ranks;
    *kernel = &context->ranks->local;
    return STN_OK;
}

int stn_find_block_shapes(stn_context *context, int kernel, const stn_host_argument *arguments,
                          int64_t *shapes) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    if (stn_start_work(context) == STN_OK)
        stn_take_blocks(context, kernel, arguments, shapes);
    stn_reclaim_memory(context);
    return stn_leave_ranks(context);
}
