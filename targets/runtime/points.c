// The points of sparse spaces, when a call or the host needs them. Derived ones are built here.
#include "targets/runtime/context.h"

#include <stdlib.h>
#include <string.h>

// Whether a derived space was built from the present bindings, at sizes within the present ranges.
static bool stn_is_current(const stn_context *context, int space) {
    const stn_kernel_info *derive = context->module->spaces[space].derive;
    const stn_binding *binding = &context->bindings[space];
    bool is_current = binding->is_bound;
    for (int i = 0; is_current && i < derive->size_count; i++) {
        int size = derive->sizes[i];
        is_current =
            !stn_size_is_fixed(context, size) || binding->sizes[size] == context->sizes[size];
    }
    return is_current;
}

static STN_COLD int stn_collect_points(stn_context *context, int space, stn_entry_list *entries) {
    const stn_space_info *info = &context->module->spaces[space];
    int64_t shape[STN_MAX_RANK];
    if (stn_evaluate_shape(context, info->name, info->extents, info->rank, shape) ||
        stn_start_entries(context, entries, space, shape))
        return STN_ERROR_ARGUMENT;
    context->derived_entries = entries;
    int status = stn_run_body(context, info->derive, NULL);
    context->derived_entries = NULL;
    return status;
}

static STN_COLD int stn_derive_space(stn_context *context, int space) {
    stn_entry_list entries = {.columns = NULL};
    stn_binding binding = {.is_bound = false};
    int size_count = context->module->size_count;
    if (stn_collect_points(context, space, &entries) == STN_OK &&
        stn_index_entries(context, &binding, &entries) == STN_OK &&
        (binding.sizes = STN_NEW_TABLE(context, size_count, int64_t)))
        memcpy(binding.sizes, context->sizes, (size_t)size_count * sizeof(int64_t));
    stn_free_entries(&entries);
    // Its points are in row-major order, however the kernel came upon them.
    free(binding.entry_position);
    binding.entry_position = NULL;
    return stn_install_binding(context, space, &binding);
}

int stn_prepare_kernel(stn_context *context, const stn_kernel_info *kernel,
                       const stn_host_argument *arguments) {
    for (int i = 0; i < kernel->space_count; i++)
        if (!context->bindings[kernel->spaces[i]].is_bound &&
            stn_check_bound(context, kernel->spaces[i]))
            return STN_ERROR_UNBOUND;
    int status = stn_find_sizes(context, kernel, arguments);
    for (int i = 0; status == STN_OK && i < kernel->space_count; i++) {
        int space = kernel->spaces[i];
        if (context->module->spaces[space].derive && !stn_is_current(context, space))
            status = stn_derive_space(context, space);
    }
    return status;
}

// A derived space stays as the latest call built it, unless a binding or a setting says otherwise.
static STN_COLD int stn_prepare_points(stn_context *context, int space) {
    const stn_space_info *info = &context->module->spaces[space];
    if (info->kind != STN_SPACE_SPARSE)
        return stn_fail(context, STN_ERROR_ARGUMENT, "'%s' is not a sparse space", info->name);
    if (!info->derive)
        return stn_check_bound(context, space);
    stn_reset_sizes(context);
    if (stn_is_current(context, space))
        return STN_OK;
    if (stn_start_work(context) == STN_OK &&
        stn_prepare_kernel(context, info->derive, NULL) == STN_OK &&
        !stn_is_current(context, space))
        stn_derive_space(context, space);
    stn_reclaim_memory(context);
    return context->status;
}

STN_COLD int stn_count_points(stn_context *context, int space, int64_t *count) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    if (!count)
        return stn_fail(context, STN_ERROR_ARGUMENT, "the place for the count is NULL");
    if (stn_prepare_points(context, space))
        return context->status;
    *count = context->spaces[space].count;
    return STN_OK;
}

static STN_COLD void stn_write_points(const stn_binding *binding, int rank, int64_t *points,
                                      int base) {
    const stn_space *space = &binding->space;
    for (int64_t position = 0, row = 0; position < space->count; position++) {
        while (space->start[row + 1] <= position)
            row++;
        int64_t *point = points + rank * (binding->order ? binding->order[position] : position);
        point[rank - 1] = space->column[position] + base;
        int64_t rest = row;
        for (int axis = rank - 2; axis >= 0; axis--) {
            point[axis] = rest % binding->shape[axis] + base;
            rest /= binding->shape[axis];
        }
    }
}

STN_COLD int stn_list_points(stn_context *context, int space, int64_t *points, int base) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    const stn_space_info *info = &context->module->spaces[space];
    if (stn_check_index_format(context, info->name, 64, base) || stn_prepare_points(context, space))
        return context->status;
    if (!points && context->spaces[space].count > 0)
        return stn_fail(context, STN_ERROR_ARGUMENT, "the place for the points is NULL");
    if (points)
        stn_write_points(&context->bindings[space], info->rank, points, base);
    return STN_OK;
}
