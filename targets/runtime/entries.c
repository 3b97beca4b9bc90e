// Collects the entries of a sparse space, checked and 0-based, from any of their sources.
#include "targets/runtime/context.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int stn_start_entries(stn_context *context, stn_entry_list *entries, int space,
                      const int64_t *shape) {
    const stn_space_info *info = &context->module->spaces[space];
    *entries = (stn_entry_list){.rank = info->rank, .rows = 1};
    for (int axis = 0; axis < info->rank; axis++) {
        entries->shape[axis] = shape[axis];
        bool overflows = axis < info->rank - 1 &&
                         __builtin_mul_overflow(entries->rows, shape[axis], &entries->rows);
        if (shape[axis] < 0 || overflows) {
            stn_fail_shape(context, info->name, shape, info->rank);
            return stn_say(context, ", which is negative or too large");
        }
    }
    return STN_OK;
}

void stn_free_entries(stn_entry_list *entries) {
    free(entries->columns);
    free(entries->counts);
    free(entries->row_of);
}

static STN_COLD void stn_grow_list(stn_context *context, int64_t **list, int64_t count,
                                   int64_t capacity) {
    int64_t *grown = STN_NEW_TABLE(context, capacity, int64_t);
    if (grown && count > 0)
        memcpy(grown, *list, (size_t)count * sizeof *grown);
    free(*list);
    *list = grown;
}

int stn_reserve_entries(stn_context *context, stn_entry_list *entries, int64_t capacity) {
    if (!entries->counts)
        entries->counts = STN_NEW_TABLE(context, entries->rows, int64_t);
    stn_grow_list(context, &entries->columns, entries->count, capacity);
    if (entries->row_of)
        stn_grow_list(context, &entries->row_of, entries->count, capacity);
    entries->capacity = capacity;
    return context->status;
}

static STN_COLD int stn_list_rows(stn_context *context, stn_entry_list *entries) {
    int64_t *row_of = entries->row_of = STN_NEW_TABLE(context, entries->capacity, int64_t);
    for (int64_t row = 0; row_of && row <= entries->last_row; row++)
        for (int64_t entry = 0; entry < entries->counts[row + 1]; entry++)
            *row_of++ = row;
    return context->status;
}

static inline int stn_add_entry(stn_context *context, stn_entry_list *entries, int64_t row,
                                int64_t column) {
    int64_t count = entries->count;
    if (count == entries->capacity && stn_reserve_entries(context, entries, 2 * count + 256))
        return STN_ERROR_MEMORY;
    bool is_next = count == 0 || row > entries->last_row ||
                   (row == entries->last_row && column > entries->columns[count - 1]);
    if (!is_next && !entries->row_of && stn_list_rows(context, entries))
        return STN_ERROR_MEMORY;
    if (entries->row_of)
        entries->row_of[count] = row;
    entries->columns[entries->count++] = column;
    entries->counts[row + 1]++;
    entries->last_row = row;
    return STN_OK;
}

static int stn_add_indexed_entry(stn_context *context, stn_entry_list *entries,
                                 const int64_t *indices) {
    int64_t row = 0;
    for (int axis = 0; axis < entries->rank - 1; axis++)
        row = row * entries->shape[axis] + indices[axis];
    return stn_add_entry(context, entries, row, indices[entries->rank - 1]);
}

int stn_space_add_point(stn_context *context, const int64_t *indices) {
    return stn_add_indexed_entry(context, context->derived_entries, indices);
}

// What the readers of the three formats share.
typedef struct {
    stn_context *context;
    stn_entry_list *entries;
    const char *name;
    const stn_sparse *sparse;
} stn_entry_reader;

static STN_COLD void stn_refuse_index(const stn_entry_reader *reader, int64_t index, int axis) {
    stn_context *context = reader->context;
    int64_t extent = reader->entries->shape[axis];
    int base = reader->sparse->base;
    stn_fail(context, STN_ERROR_ARGUMENT, "entry %" PRId64 " of '%s' has ",
             reader->entries->count + base, reader->name);
    if (reader->entries->rank == 2)
        stn_say(context, "%s %" PRId64, axis == 0 ? "row" : "column", index);
    else
        stn_say(context, "index %" PRId64 " on axis %d", index, axis);
    if (extent > 0)
        stn_say(context, ", but expected %d to %" PRId64, base, extent - 1 + base);
    else
        stn_say(context, ", but that axis is empty");
}

// Gives the next entry's index along an axis, from the array that holds it; or -1 after a failure.
static inline int64_t stn_next_index(const stn_entry_reader *reader, const void *indices,
                                     int axis) {
    int64_t entry = reader->entries->count, extent = reader->entries->shape[axis];
    int64_t index = stn_read_index(indices, reader->sparse->index_bits, entry);
    int base = reader->sparse->base;
    if (index >= base && index - base < extent)
        return index - base;
    stn_refuse_index(reader, index, axis);
    return -1;
}

static STN_COLD int stn_refuse_null(const stn_entry_reader *reader, const char *member) {
    return stn_fail(reader->context, STN_ERROR_ARGUMENT, "the %s of '%s' is NULL", member,
                    reader->name);
}

static STN_COLD int stn_read_coo(const stn_entry_reader *reader) {
    int64_t indices[STN_MAX_RANK] = {0};
    if (reader->sparse->index[0] &&
        stn_reserve_entries(reader->context, reader->entries, reader->sparse->count))
        return STN_ERROR_MEMORY;
    while (reader->entries->count < reader->sparse->count) {
        for (int axis = 0; axis < reader->entries->rank; axis++) {
            if (!reader->sparse->index[axis])
                return stn_refuse_null(reader, "index");
            indices[axis] = stn_next_index(reader, reader->sparse->index[axis], axis);
            if (indices[axis] < 0)
                return STN_ERROR_ARGUMENT;
        }
        if (stn_add_indexed_entry(reader->context, reader->entries, indices))
            return STN_ERROR_MEMORY;
    }
    return STN_OK;
}

// The starts must rise from the first entry to just past the last.
static STN_COLD int stn_check_row_starts(const stn_entry_reader *reader) {
    const stn_sparse *sparse = reader->sparse;
    int64_t rows = reader->entries->rows, earlier = sparse->base,
            end = sparse->count + sparse->base;
    for (int64_t row = 0; row <= rows; row++) {
        int64_t start = stn_read_index(sparse->start, sparse->index_bits, row);
        int64_t low = row == rows ? end : earlier, high = row == 0 ? sparse->base : end;
        if (start < low || start > high)
            return stn_fail(reader->context, STN_ERROR_ARGUMENT,
                            "start[%" PRId64 "] of '%s' is %" PRId64 ", but the starts must rise "
                            "from %d to %" PRId64 " for a count of %" PRId64,
                            row + sparse->base, reader->name, start, sparse->base, end,
                            sparse->count);
        earlier = start;
    }
    return STN_OK;
}

static int stn_read_csr(const stn_entry_reader *reader) {
    const stn_sparse *sparse = reader->sparse;
    stn_entry_list *entries = reader->entries;
    if (!sparse->start || (!sparse->index[0] && sparse->count > 0))
        return stn_refuse_null(reader, sparse->start ? "index" : "start");
    if (stn_check_row_starts(reader) ||
        stn_reserve_entries(reader->context, entries, sparse->count))
        return reader->context->status;
    for (int64_t row = 0; row < entries->rows; row++) {
        int64_t end = stn_read_index(sparse->start, sparse->index_bits, row + 1) - sparse->base;
        while (entries->count < end) {
            int64_t column = stn_next_index(reader, sparse->index[0], entries->rank - 1);
            if (column < 0 || stn_add_entry(reader->context, entries, row, column))
                return reader->context->status;
        }
    }
    return STN_OK;
}

static STN_COLD int stn_read_mask(const stn_entry_reader *reader) {
    stn_entry_list *entries = reader->entries;
    const unsigned char *mask = (const unsigned char *)reader->sparse->mask;
    int64_t width = entries->shape[entries->rank - 1];
    for (int64_t row = 0; width > 0 && row < entries->rows; row++, mask += width) {
        if (!mask)
            return stn_refuse_null(reader, "mask");
        for (int64_t column = 0; column < width; column++)
            if (mask[column] && stn_add_entry(reader->context, entries, row, column))
                return STN_ERROR_MEMORY;
    }
    return STN_OK;
}

STN_COLD int stn_read_entries(stn_context *context, stn_entry_list *entries, const char *name,
                              const stn_sparse *sparse) {
    stn_entry_reader reader = {context, entries, name, sparse};
    if (sparse->format == STN_MASK)
        return stn_read_mask(&reader);
    if (sparse->format != STN_CSR && sparse->format != STN_COO)
        return stn_fail(context, STN_ERROR_ARGUMENT,
                        "expected STN_CSR, STN_COO or STN_MASK for the format of '%s', but got %d",
                        name, sparse->format);
    if (sparse->count < 0 || sparse->count > STN_MAX_BYTES)
        return stn_fail(context, STN_ERROR_ARGUMENT, "'%s' cannot have %" PRId64 " entries", name,
                        sparse->count);
    if (stn_check_index_format(context, name, sparse->index_bits, sparse->base))
        return STN_ERROR_ARGUMENT;
    return sparse->format == STN_CSR ? stn_read_csr(&reader) : stn_read_coo(&reader);
}
