// Binding a map.
#include "targets/runtime/context.h"

#include <inttypes.h>

// Starts a failure with "ends[3, 1] is 7", counting as the host does.
static STN_COLD void stn_fail_map_entry(stn_context *context, const stn_space_info *info,
                                        const stn_binding *binding, int64_t place, int64_t value) {
    int64_t index[STN_MAX_RANK];
    for (int axis = info->rank - 1; axis >= 0; axis--) {
        index[axis] = place % binding->shape[axis] + binding->base;
        place /= binding->shape[axis];
    }
    stn_fail(context, STN_ERROR_ARGUMENT, "%s", info->name);
    stn_say_list(context, index, info->rank);
    stn_say(context, " is %" PRId64, value);
}

int stn_check_map_range(stn_context *context, int space, const stn_binding *binding) {
    const stn_space_info *info = &context->module->spaces[space];
    if (binding->largest < context->size_states[info->target].range.high)
        return STN_OK;
    stn_fail_map_entry(context, info, binding, binding->largest_at,
                       binding->largest + binding->base);
    stn_say(context, ", which is past the end of ");
    const stn_extent target = {STN_EXTENT_SIZE, info->target, NULL, NULL};
    return stn_say_extent(context, &target);
}

static STN_COLD int stn_refuse_low_entry(stn_context *context, const stn_space_info *info,
                                         const stn_binding *binding, int64_t place, int64_t value) {
    stn_fail_map_entry(context, info, binding, place, value);
    const char *target = context->module->sizes[info->target].name;
    stn_say(context, ", but the elements of '%s' start at %d", target, binding->base);
    if (value == binding->base - 1)
        stn_say(context, "; only a map to '%s?' may have no element there", target);
    return STN_ERROR_ARGUMENT;
}

static int stn_copy_map(stn_context *context, const stn_space_info *info, stn_binding *binding,
                        const stn_field *given) {
    int64_t *entries = (int64_t *)binding->space.values.data,
            least = binding->base - info->optional;
    int64_t index[STN_MAX_RANK] = {0}, offset = 0;
    int bits = 8 * stn_type_bytes(given->type);
    for (int64_t place = 0; place < binding->space.count; place++) {
        int64_t value = stn_read_index(given->data, bits, offset);
        if (value < least)
            return stn_refuse_low_entry(context, info, binding, place, value);
        entries[place] = value - binding->base;
        if (entries[place] > binding->largest) {
            binding->largest = entries[place];
            binding->largest_at = place;
        }
        for (int axis = given->rank - 1; axis >= 0; axis--) {
            offset += given->stride[axis];
            if (++index[axis] < given->shape[axis])
                break;
            offset -= given->stride[axis] * given->shape[axis];
            index[axis] = 0;
        }
    }
    return STN_OK;
}

STN_COLD int stn_bind_map(stn_context *context, int space, const stn_map *map) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    const stn_space_info *info = &context->module->spaces[space];
    if (!map)
        return stn_fail(context, STN_ERROR_ARGUMENT, "the table of '%s' is NULL", info->name);
    stn_field given = {.type = map->index_bits == 32 ? STN_I32 : STN_I64, .rank = info->rank};
    stn_host_argument argument = {(void *)map->data, map->shape, map->stride, STN_HOST};
    if (stn_check_index_format(context, info->name, map->index_bits, map->base) ||
        stn_take_view(context, &given, info->name, &argument) ||
        stn_check_space_shape(context, space, map->shape))
        return STN_ERROR_ARGUMENT;

    stn_binding binding = {.largest = -1, .base = map->base};
    stn_field *values = &binding.space.values;
    *values = given;
    values->type = STN_I64;
    binding.space.count = stn_make_dense(values);
    values->data = STN_NEW_TABLE(context, binding.space.count, int64_t);
    for (int axis = 0; axis < info->rank; axis++)
        binding.shape[axis] = map->shape[axis];
    if (values->data && stn_copy_map(context, info, &binding, &given) == STN_OK)
        stn_check_map_range(context, space, &binding);
    return stn_install_binding(context, space, &binding);
}
