// Binding a sparse space: from entries in any order to sorted rows and columns.
#include "targets/runtime/context.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// An entry among those of its row.
typedef struct {
    int64_t column, entry;
} stn_row_item;

static int stn_compare_columns(const void *a, const void *b) {
    int64_t left = ((const stn_row_item *)a)->column, right = ((const stn_row_item *)b)->column;
    return (left > right) - (left < right);
}

// The middle step of a counting sort, with each bucket's count in start[bucket + 1]. It leaves
// there where the bucket starts, so that filling the buckets through start[bucket + 1]++ ends with
// start[bucket] in place.
static STN_COLD void stn_counts_to_cursors(int64_t *start, int64_t buckets) {
    int64_t total = 0;
    for (int64_t bucket = 0; bucket < buckets; bucket++) {
        int64_t count = start[bucket + 1];
        start[bucket + 1] = total;
        total += count;
    }
}

static STN_COLD void stn_group_by_row(const stn_entry_list *entries, int64_t *start,
                                      stn_row_item *items) {
    stn_counts_to_cursors(start, entries->rows);
    for (int64_t e = 0; e < entries->count; e++)
        items[start[entries->row_of[e] + 1]++] = (stn_row_item){entries->columns[e], e};
}

static STN_COLD void stn_sort_row(stn_row_item *items, int64_t count) {
    for (int64_t i = 1; i < count; i++) {
        if (items[i].column < items[i - 1].column) {
            qsort(items, (size_t)count, sizeof *items, stn_compare_columns);
            return;
        }
    }
}

// Gives each distinct point a position, and turns `start` from counting entries to counting points.
static STN_COLD int64_t stn_merge_rows(stn_row_item *items, int64_t rows, int64_t *start,
                                       int64_t *column, int64_t *entry_position) {
    int64_t points = 0, first = 0;
    for (int64_t row = 0; row < rows; row++) {
        int64_t end = start[row + 1];
        stn_sort_row(items + first, end - first);
        for (int64_t i = first; i < end; i++) {
            if (i == first || items[i].column != items[i - 1].column)
                column[points++] = items[i].column;
            entry_position[items[i].entry] = points - 1;
        }
        start[row + 1] = points;
        first = end;
    }
    return points;
}

// The binding takes the list's counts and columns. Entries that came in order are its points.
static STN_COLD int stn_build_rows(stn_context *context, stn_binding *binding,
                                   stn_entry_list *entries) {
    int64_t *start = entries->counts;
    binding->space.count = entries->count;
    for (int64_t row = 0; !entries->row_of && row < entries->rows; row++)
        start[row + 1] += start[row];
    if (entries->row_of) {
        stn_row_item *items = STN_NEW_TABLE(context, entries->count, stn_row_item);
        if (!items)
            return STN_ERROR_MEMORY;
        stn_group_by_row(entries, start, items);
        binding->entry_position = entries->row_of;
        binding->space.count =
            stn_merge_rows(items, entries->rows, start, entries->columns, binding->entry_position);
        free(items);
    }
    binding->space.start = start;
    binding->space.column = entries->columns;
    entries->counts = entries->columns = entries->row_of = NULL;
    return STN_OK;
}

static STN_COLD int stn_build_columns(stn_context *context, stn_space *space,
                                      const int64_t *shape) {
    int64_t *start = STN_NEW_TABLE(context, shape[1], int64_t);
    int64_t *rows = STN_NEW_TABLE(context, space->count, int64_t);
    int64_t *positions = STN_NEW_TABLE(context, space->count, int64_t);
    if (!start || !rows || !positions) {
        free(start);
        free(rows);
        free(positions);
        return STN_ERROR_MEMORY;
    }
    space->column_start = start;
    space->column_row = rows;
    space->column_position = positions;
    for (int64_t position = 0; position < space->count; position++)
        start[space->column[position] + 1]++;
    stn_counts_to_cursors(start, shape[1]);
    for (int64_t row = 0; row < shape[0]; row++) {
        for (int64_t position = space->start[row]; position < space->start[row + 1]; position++) {
            int64_t at = start[space->column[position] + 1]++;
            rows[at] = row;
            positions[at] = position;
        }
    }
    return STN_OK;
}

int stn_index_columns(stn_context *context, int space) {
    stn_binding *binding = &context->bindings[space];
    if (!binding->space.start || binding->space.column_start ||
        context->module->spaces[space].rank != 2)
        return STN_OK;
    int status = stn_build_columns(context, &binding->space, binding->shape);
    context->spaces[space] = binding->space;
    return status;
}

STN_COLD int stn_index_entries(stn_context *context, stn_binding *binding,
                               stn_entry_list *entries) {
    memcpy(binding->shape, entries->shape, sizeof binding->shape);
    binding->entry_count = entries->count;
    if (!entries->counts && stn_reserve_entries(context, entries, 0))
        return STN_ERROR_MEMORY;
    return stn_build_rows(context, binding, entries);
}

static STN_COLD void stn_drop_if_identity(int64_t **table, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if ((*table)[i] != i)
            return;
    free(*table);
    *table = NULL;
}

// Numbers the points as they were first given.
static STN_COLD int stn_build_order(stn_context *context, stn_binding *binding) {
    if (!binding->entry_position)
        return STN_OK;
    int64_t *order = binding->order = STN_NEW_TABLE(context, binding->space.count, int64_t);
    if (!order)
        return STN_ERROR_MEMORY;
    memset(order, -1, (size_t)binding->space.count * sizeof *order);
    for (int64_t e = 0, seen = 0; e < binding->entry_count; e++)
        if (order[binding->entry_position[e]] < 0)
            order[binding->entry_position[e]] = seen++;
    stn_drop_if_identity(&binding->order, binding->space.count);
    stn_drop_if_identity(&binding->entry_position, binding->entry_count);
    return STN_OK;
}

static STN_COLD void stn_sum_values(stn_binding *binding, const char *values) {
    stn_type type = binding->space.values.type;
    bool is_float = type == STN_F32 || type == STN_F64;
    char *sums = (char *)binding->space.values.data;
    int64_t bytes = stn_type_bytes(type);
    // The identity of floating-point addition is -0.0: it lets a lone -0.0 through.
    stn_scalar zero = is_float ? (stn_scalar){.f = -0.0} : (stn_scalar){0};
    for (int64_t position = 0; position < binding->space.count; position++)
        stn_store(type, sums + position * bytes, zero);
    for (int64_t e = 0; e < binding->entry_count; e++) {
        char *place = sums + binding->entry_position[e] * bytes;
        stn_scalar sum = stn_load(type, place), value = stn_load(type, values + e * bytes);
        if (is_float)
            sum.f += value.f;
        else
            sum.i = (int64_t)((uint64_t)sum.i + (uint64_t)value.i);
        stn_store(type, place, sum);
    }
}

static STN_COLD int stn_take_values(stn_context *context, const stn_space_info *info,
                                    stn_binding *binding, const void *values) {
    if (binding->entry_count == 0)
        return STN_OK;
    if (!values)
        return stn_fail(context, STN_ERROR_ARGUMENT, "the values of '%s' are NULL", info->name);
    if (binding->entry_position)
        stn_sum_values(binding, (const char *)values);
    else
        memcpy(binding->space.values.data, values,
               (size_t)binding->entry_count * (size_t)stn_type_bytes(info->value_type));
    return STN_OK;
}

static STN_COLD int stn_build_values(stn_context *context, const stn_space_info *info,
                                     stn_binding *binding, const void *values) {
    int64_t count = binding->space.count;
    void *data = stn_new_table(context, count, (size_t)stn_type_bytes(info->value_type));
    binding->space.values = (stn_field){data, NULL, info->value_type, 1, {count}, {1}, STN_HOST};
    return data ? stn_take_values(context, info, binding, values) : STN_ERROR_MEMORY;
}

STN_COLD int stn_bind_sparse(stn_context *context, int space, const stn_sparse *sparse) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    const stn_space_info *info = &context->module->spaces[space];
    if (info->derive)
        return stn_fail(context, STN_ERROR_ARGUMENT, "'%s' is derived, and cannot be bound",
                        info->name);
    if (!sparse)
        return stn_fail(context, STN_ERROR_ARGUMENT, "the entries of '%s' are NULL", info->name);

    stn_entry_list entries;
    stn_binding binding = {.is_bound = false};
    bool failed = stn_start_entries(context, &entries, space, sparse->shape) ||
                  stn_check_space_shape(context, space, sparse->shape) ||
                  stn_read_entries(context, &entries, info->name, sparse) ||
                  stn_index_entries(context, &binding, &entries);
    stn_free_entries(&entries);
    if (!failed && stn_build_order(context, &binding) == STN_OK && info->has_values)
        stn_build_values(context, info, &binding, sparse->values);
    return stn_install_binding(context, space, &binding);
}

STN_COLD int stn_update_values(stn_context *context, int space, const void *values, int64_t count) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    const stn_space_info *info = &context->module->spaces[space];
    stn_binding *binding = &context->bindings[space];
    if (!info->has_values || info->derive)
        return stn_fail(context, STN_ERROR_ARGUMENT, "'%s' has no values to update", info->name);
    if (stn_check_bound(context, space))
        return STN_ERROR_UNBOUND;
    if (count != binding->entry_count)
        return stn_fail(context, STN_ERROR_ARGUMENT,
                        "'%s' was bound with %" PRId64 " entries, but got %" PRId64 " values",
                        info->name, binding->entry_count, count);
    stn_outdate_derived(context, space);
    binding->is_on_device = false;
    stn_forget_space(context, space, true);
    return stn_take_values(context, info, binding, values);
}
