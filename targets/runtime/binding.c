// What maps and sparse spaces have in common: their tables, and how one binding replaces another.
#include "targets/runtime/context.h"

#include <inttypes.h>
#include <stdlib.h>

void *stn_new_table(stn_context *context, int64_t count, size_t item_bytes) {
    // The spare item ends a table of starts, and keeps calloc from returning NULL for no items.
    void *table =
        (uint64_t)count < PTRDIFF_MAX / item_bytes ? calloc((size_t)count + 1, item_bytes) : NULL;
    if (!table)
        stn_fail(context, STN_ERROR_MEMORY,
                 "there is not enough memory for a table of %" PRId64 " items", count);
    else
        stn_ask_for_huge_pages(table, count * (int64_t)item_bytes);
    return table;
}

void stn_clear_binding(stn_binding *binding) {
    free(binding->space.values.data);
    free((void *)binding->space.start);
    free((void *)binding->space.column);
    free((void *)binding->space.column_start);
    free((void *)binding->space.column_row);
    free((void *)binding->space.column_position);
    free(binding->entry_position);
    free(binding->order);
    free(binding->sizes);
}

void stn_outdate_derived(stn_context *context, int space) {
    for (int other = 0; other < context->module->space_count; other++) {
        const stn_kernel_info *derive = context->module->spaces[other].derive;
        for (int i = 0; derive && other != space && i < derive->space_count; i++)
            if (derive->spaces[i] == space)
                context->bindings[other].is_bound = false;
    }
}

int stn_install_binding(stn_context *context, int space, stn_binding *binding) {
    if (context->status) {
        stn_clear_binding(binding);
        return context->status;
    }
    stn_binding *installed = &context->bindings[space];
    stn_forget_space(context, space, false);
    stn_clear_binding(installed);
    *installed = *binding;
    installed->is_bound = true;
    if (installed->space.values.data)
        installed->space.values.block = &installed->block;
    context->spaces[space] = installed->space;
    stn_outdate_derived(context, space);
    return STN_OK;
}

int stn_check_bound(stn_context *context, int space) {
    const stn_space_info *info = &context->module->spaces[space];
    if (context->bindings[space].is_bound || info->derive)
        return STN_OK;
    return stn_fail(context, STN_ERROR_UNBOUND, "the %s '%s' is not bound",
                    info->kind == STN_SPACE_MAP ? "map" : "sparse space", info->name);
}

int stn_check_index_format(stn_context *context, const char *name, int bits, int base) {
    if (bits != 32 && bits != 64)
        return stn_fail(context, STN_ERROR_ARGUMENT,
                        "expected 32 or 64 for the index_bits of '%s', but got %d", name, bits);
    if (base != 0 && base != 1)
        return stn_fail(context, STN_ERROR_ARGUMENT,
                        "expected 0 or 1 for the base of '%s', but got %d", name, base);
    return STN_OK;
}

int64_t stn_read_index(const void *indices, int bits, int64_t offset) {
    return bits == 32 ? ((const int32_t *)indices)[offset] : ((const int64_t *)indices)[offset];
}

const int64_t *stn_space_shape(const stn_context *context, int space) {
    return context->bindings[space].shape;
}
