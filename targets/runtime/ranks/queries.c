// Tells the caller which part of a field is this rank's.
#include "targets/runtime/ranks/ranks.h"

#include <stdlib.h>
#include <string.h>

int stn_find_field(stn_context *context, const char *kernel_name, const char *name, int *kernel,
                   int *parameter) {
    const stn_module *module = context->module;
    for (*kernel = 0; kernel_name && *kernel < module->kernel_count; ++*kernel) {
        const stn_kernel_info *info = &module->kernels[*kernel];
        if (strcmp(info->name, kernel_name) != 0)
            continue;
        for (*parameter = 0; name && *parameter < info->parameter_count; ++*parameter)
            if (strcmp(info->parameters[*parameter].name, name) == 0 &&
                info->parameters[*parameter].rank > 0)
                return STN_OK;
        return stn_fail(context, STN_ERROR_ARGUMENT, "the kernel '%s' takes no field '%s'",
                        kernel_name, name ? name : "");
    }
    return stn_fail(context, STN_ERROR_ARGUMENT, "there is no kernel '%s'",
                    kernel_name ? kernel_name : "");
}

static bool stn_shape_mentions(const stn_extent *const *extents, int rank, int size) {
    for (int axis = 0; axis < rank; axis++)
        if (stn_extent_mentions(extents[axis], size))
            return true;
    return false;
}

// Whether the size has a say in this field's block. The others may stay open until the call.
static bool stn_shapes_block(const stn_context *context, int kernel, int parameter, int size) {
    const stn_kernel_info *info = &context->module->kernels[kernel];
    const stn_kernel_layout *layout = &context->ranks->tables->kernels[kernel];
    const stn_parameter_info *field = &info->parameters[parameter];
    bool matters = context->module->sizes[size].is_set ||
                   stn_shape_mentions(field->extents, field->rank, size);
    for (int a = 0; a < layout->axis_count; a++)
        matters |= layout->axes[a].size == size;
    for (int i = 0; i < info->space_count; i++) {
        const stn_space_info *space = &context->module->spaces[info->spaces[i]];
        matters |= stn_shape_mentions(space->extents, space->rank, size);
        for (int j = 0; space->derive && j < space->derive->size_count; j++)
            matters |= space->derive->sizes[j] == size;
    }
    return matters;
}

static int stn_prepare_without_arguments(stn_context *context, int kernel, int parameter) {
    stn_kernel_info some = context->module->kernels[kernel];
    int *sizes = STN_NEW_TABLE(context, some.size_count, int);
    stn_host_argument *none = STN_NEW_TABLE(context, some.parameter_count, stn_host_argument);
    int count = 0;
    for (int i = 0; sizes && i < some.size_count; i++)
        if (stn_shapes_block(context, kernel, parameter, some.sizes[i]))
            sizes[count++] = some.sizes[i];
    some.sizes = sizes;
    some.size_count = count;
    if (sizes && none && stn_start_work(context) == STN_OK)
        stn_prepare_kernel(context, &some, none);
    stn_reclaim_memory(context);
    free(sizes);
    free(none);
    return context->status;
}

// Returns the field's rank, or 0 after a failure.
static int stn_query_axes(stn_context *context, const char *kernel_name, const char *name,
                          stn_axis *axes) {
    int kernel = 0, parameter = 0;
    if (!stn_connect(context) || stn_find_field(context, kernel_name, name, &kernel, &parameter) ||
        stn_prepare_without_arguments(context, kernel, parameter) ||
        stn_decompose(context, kernel, STN_ON_TABLES) ||
        stn_parameter_axes(context, kernel, parameter, axes))
        return 0;
    return context->module->kernels[kernel].parameters[parameter].rank;
}

int stn_context_block(stn_context *context, const char *kernel, const char *name, int64_t *start,
                      int64_t *shape) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    stn_axis axes[STN_MAX_RANK];
    for (int axis = stn_query_axes(context, kernel, name, axes) - 1; axis >= 0; axis--) {
        stn_interval own = stn_block_interval(context, &axes[axis]);
        if (start)
            start[axis] = own.from;
        if (shape)
            shape[axis] = own.to - own.from;
    }
    return stn_leave_ranks(context);
}

void stn_list_indices(const stn_context *context, const stn_axis *axis, int64_t *indices) {
    stn_interval own = stn_block_interval(context, axis);
    const int64_t *global =
        axis->dimension < 0 ? NULL : context->ranks->sets[axis->dimension].global;
    const int64_t *order =
        axis->dimension < 0 || axis->space < 0 ? NULL : context->bindings[axis->space].order;
    for (int64_t i = own.from; i < own.to; i++) {
        int64_t index = global ? global[i] : i;
        *indices++ = order ? order[index] : index;
    }
}

int stn_context_indices(stn_context *context, const char *kernel, const char *name, int axis,
                        int64_t *indices) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    stn_axis axes[STN_MAX_RANK];
    int rank = stn_query_axes(context, kernel, name, axes);
    if (axis < 0 || axis >= rank)
        stn_fail(context, STN_ERROR_ARGUMENT, "'%s' has no such axis", name ? name : "");
    else if (indices)
        stn_list_indices(context, &axes[axis], indices);
    else if (stn_block_length(context, axes[axis].dimension, axes[axis].space, axes[axis].extent))
        stn_fail(context, STN_ERROR_ARGUMENT, "the room for the indices of '%s' is NULL", name);
    return stn_leave_ranks(context);
}
