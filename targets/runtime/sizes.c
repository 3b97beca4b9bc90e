// Where a call's sizes come from. The host's settings, integer parameters, the shapes of arguments
// and bound spaces must agree. Defaults fill what they leave open, and a map's entries come last.
#include "targets/runtime/context.h"

#include <inttypes.h>

static __attribute__((noinline)) bool stn_only_needed_sizes(const stn_context *context,
                                                            const stn_extent *extent) {
    if (extent->kind >= STN_EXTENT_ADD)
        return stn_only_needed_sizes(context, extent->left) &&
               stn_only_needed_sizes(context, extent->right);
    return extent->kind != STN_EXTENT_SIZE || context->size_states[extent->value].is_needed;
}

// A sparse axis says nothing about sizes, and is checked once its space is built.
static void stn_add_equations(stn_context *context, const char *owner,
                              const stn_extent *const *extents, const int64_t *shape, int rank) {
    for (int axis = 0; axis < rank; axis++)
        if (extents[axis]->kind != STN_EXTENT_POINTS &&
            stn_only_needed_sizes(context, extents[axis]))
            context->equations[context->equation_count++] =
                (stn_equation){extents[axis], owner, shape, rank, axis};
}

int stn_check_space_shape(stn_context *context, int space, const int64_t *shape) {
    const stn_space_info *info = &context->module->spaces[space];
    stn_reset_sizes(context);
    for (int size = 0; size < context->module->size_count; size++)
        context->size_states[size].is_needed = true;
    stn_add_equations(context, info->name, info->extents, shape, info->rank);
    return stn_solve_equations(context);
}

static int stn_take_size_parameter(stn_context *context, const stn_parameter_info *parameter,
                                   const void *data) {
    int64_t value = stn_load(parameter->type, data).i;
    int64_t given = context->size_states[parameter->size].given;
    if (value < 0)
        return stn_fail(context, STN_ERROR_ARGUMENT,
                        "the size '%s' cannot be negative, but got %" PRId64, parameter->name,
                        value);
    if (given != STN_UNSET && given != value)
        return stn_fail(context, STN_ERROR_ARGUMENT,
                        "'%s' is %" PRId64 ", but the size of that name is set to %" PRId64,
                        parameter->name, value, given);
    stn_fix_size(context, parameter->size, value, "as given", NULL);
    return STN_OK;
}

static bool stn_gives_size(const stn_parameter_info *parameter) {
    return parameter->rank == 0 && parameter->size >= 0 && parameter->intent != STN_OUT;
}

static int stn_gather_equations(stn_context *context, const stn_kernel_info *kernel,
                                const stn_host_argument *arguments) {
    for (int space = 0; space < context->module->space_count; space++) {
        const stn_space_info *info = &context->module->spaces[space];
        const stn_binding *binding = &context->bindings[space];
        if (binding->is_bound && !info->derive)
            stn_add_equations(context, info->name, info->extents, binding->shape, info->rank);
    }
    for (int p = 0; p < kernel->parameter_count; p++) {
        const stn_parameter_info *parameter = &kernel->parameters[p];
        if (parameter->rank > 0 && arguments[p].shape)
            stn_add_equations(context, parameter->name, parameter->extents, arguments[p].shape,
                              parameter->rank);
        if (stn_gives_size(parameter) && arguments[p].data &&
            stn_take_size_parameter(context, parameter, arguments[p].data))
            return STN_ERROR_ARGUMENT;
    }
    return STN_OK;
}

static STN_COLD void stn_propose_default(stn_context *context, const stn_kernel_info *kernel,
                                         int size) {
    const stn_size_info *info = &context->module->sizes[size];
    for (int p = 0; p < kernel->parameter_count; p++) {
        const stn_parameter_info *parameter = &kernel->parameters[p];
        if (stn_gives_size(parameter) && parameter->size == size && parameter->has_default) {
            stn_propose_size(context, size, parameter->default_value.i, "by default");
            return;
        }
    }
    if (info->has_default)
        stn_propose_size(context, size, info->default_value, "by default");
}

static bool stn_is_bound_map(const stn_context *context, int space) {
    return context->module->spaces[space].kind == STN_SPACE_MAP &&
           context->bindings[space].is_bound;
}

static STN_COLD void stn_propose_least_target(stn_context *context, int size) {
    int64_t least = -1;
    for (int space = 0; space < context->module->space_count; space++)
        if (stn_is_bound_map(context, space) && context->module->spaces[space].target == size &&
            least <= context->bindings[space].largest)
            least = context->bindings[space].largest + 1;
    if (least >= 0)
        stn_propose_size(context, size, least, "from the largest entry of a map");
}

static STN_COLD int stn_refuse_open_size(stn_context *context, int size) {
    const char *name = context->module->sizes[size].name;
    for (int e = 0; e < context->equation_count; e++) {
        const stn_equation *equation = &context->equations[e];
        if (stn_extent_mentions(equation->extent, size)) {
            stn_fail_shape(context, equation->owner, equation->shape, equation->rank);
            stn_say(context, ", which more than one value of the size '%s' fits: axis %d is ", name,
                    equation->axis);
            stn_say_extent(context, equation->extent);
            return stn_say(context, "; give '%s' a value", name);
        }
    }
    return stn_fail(context, STN_ERROR_ARGUMENT, "nothing fixes the size '%s'; give it a value",
                    name);
}

static STN_COLD int stn_fill_open_sizes(stn_context *context, const stn_kernel_info *kernel) {
    const int *first = kernel->sizes, *end = first + kernel->size_count;
    for (const int *size = first; size < end; size++)
        if (!stn_size_is_fixed(context, *size))
            stn_propose_default(context, kernel, *size);
    for (const int *size = first; size < end; size++)
        if (!stn_size_is_fixed(context, *size))
            stn_propose_least_target(context, *size);
    for (const int *size = first; size < end; size++)
        if (!stn_size_is_fixed(context, *size))
            return stn_refuse_open_size(context, *size);
    return STN_OK;
}

int stn_find_sizes(stn_context *context, const stn_kernel_info *kernel,
                   const stn_host_argument *arguments) {
    stn_reset_sizes(context);
    for (int i = 0; i < kernel->size_count; i++)
        context->size_states[kernel->sizes[i]].is_needed = true;
    if (stn_gather_equations(context, kernel, arguments) || stn_solve_equations(context))
        return STN_ERROR_ARGUMENT;
    for (int i = 0; i < kernel->size_count; i++)
        if (!stn_size_is_fixed(context, kernel->sizes[i]) && stn_fill_open_sizes(context, kernel))
            return STN_ERROR_ARGUMENT;
    for (int i = 0; i < kernel->space_count; i++) {
        int space = kernel->spaces[i];
        if (stn_is_bound_map(context, space) &&
            stn_check_map_range(context, space, &context->bindings[space]))
            return STN_ERROR_ARGUMENT;
    }
    return STN_OK;
}
