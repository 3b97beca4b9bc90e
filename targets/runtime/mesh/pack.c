// The relations in the mesh's numbering, with 32-bit indices, and with filters and lookups folded
// in.
#include "targets/runtime/mesh/mesh.h"

#include <stdlib.h>
#include <string.h>

enum { STN_ROWS_AHEAD = 8 };

// A relation and the two numberings that it is packed for. NULL stands for the user's own.
typedef struct {
    stn_rows rows;
    int64_t count; // of rows
    const int32_t *order, *rank;
    stn_filter filter;
    const stn_field *values;
} stn_packing;

static bool stn_start_packing(const stn_inspector *inspector, const stn_request *request,
                              stn_packing *packing) {
    stn_rows rows = stn_rows_of(inspector, request->subject, request->variant & STN_TRANSPOSED);
    *packing = (stn_packing){
        rows,
        stn_set_size(inspector, rows.from),
        NULL,
        NULL,
        (stn_filter)(request->variant & ~STN_TRANSPOSED),
        &stn_spaces(inspector->context)[inspector->mesh->relations[request->subject].space].values};
    if (inspector->mesh->numbering != STN_AS_GIVEN) {
        packing->order = (const int32_t *)stn_items(inspector, STN_ORDER, rows.from, 0);
        packing->rank = (const int32_t *)stn_items(inspector, STN_RANK, rows.to, 0);
    }
    return inspector->context->status == STN_OK;
}

// Also starts to fetch the rows to come, which may lie anywhere.
static inline int64_t stn_given_row(const stn_packing *packing, int64_t row) {
    if (!packing->order)
        return row;
    if (packing->rows.start && row + 2 * STN_ROWS_AHEAD < packing->count)
        __builtin_prefetch(&packing->rows.start[packing->order[row + 2 * STN_ROWS_AHEAD]]);
    if (row + STN_ROWS_AHEAD < packing->count)
        __builtin_prefetch(
            &packing->rows
                 .index[stn_row_start(&packing->rows, packing->order[row + STN_ROWS_AHEAD])]);
    return packing->order[row];
}

static inline bool stn_passes(stn_filter filter, int64_t column, int64_t row) {
    static const uint8_t sides[] = {[STN_ALL] = 7,   [STN_BELOW] = 1, [STN_UP_TO] = 3,
                                    [STN_ABOVE] = 4, [STN_FROM] = 6,  [STN_OFF_DIAGONAL] = 5};
    return sides[filter] >> ((column >= row) + (column > row)) & 1;
}

static bool stn_keeps_layout(const stn_inspector *inspector) {
    return inspector->mesh->numbering == STN_AS_GIVEN && inspector->mesh->slice_rows == 1;
}

// The table is the binding's own, where that is already what is asked for.
static void stn_borrow(stn_field *table, stn_type type, const void *data, int64_t count) {
    *table = (stn_field){(void *)data, NULL, type, 1, {count}, {1}, STN_HOST};
}

// In the user's order of the rows, which reads the space from end to end.
void stn_inspect_lengths(const stn_inspector *inspector, const stn_request *request,
                         stn_field *table) {
    stn_packing packing;
    const stn_rows *rows = &packing.rows;
    if (!stn_start_packing(inspector, request, &packing))
        return;
    const int32_t *rank =
        packing.order ? (const int32_t *)stn_items(inspector, STN_RANK, rows->from, 0) : NULL;
    int32_t *lengths = (int32_t *)stn_make_table(inspector, table, STN_I32, packing.count, 0);
    if (inspector->context->status)
        return;
    STN_PARALLEL_FOR(stn_inspector_threads(inspector, packing.count))
    for (int64_t row = 0; row < packing.count; row++) {
        int64_t length = rows->start[row + 1] - rows->start[row];
        for (int64_t entry = rows->start[row];
             packing.filter != STN_ALL && entry < rows->start[row + 1]; entry++)
            length -= !stn_passes(packing.filter, rows->index[entry], row);
        lengths[rank ? rank[row] : row] = (int32_t)length;
    }
}

void stn_inspect_starts(const stn_inspector *inspector, const stn_request *request,
                        stn_field *table) {
    stn_rows rows = stn_rows_of(inspector, request->subject, request->variant & STN_TRANSPOSED);
    int64_t count = stn_set_size(inspector, rows.from);
    int height = inspector->mesh->slice_rows;
    if (stn_keeps_layout(inspector) && (request->variant & ~STN_TRANSPOSED) == STN_ALL) {
        stn_borrow(table, STN_I64, rows.start, count + 1);
        return;
    }
    const int32_t *lengths =
        (const int32_t *)stn_items(inspector, STN_LENGTHS, request->subject, request->variant);
    int64_t slices = (count + height - 1) / height;
    int64_t *starts = (int64_t *)stn_make_table(inspector, table, STN_I64, slices + 1, 0);
    for (int64_t slice = 0; lengths && starts && slice < slices; slice++)
        for (int64_t row = slice * height; row < stn_min((slice + 1) * height, count); row++)
            starts[slice + 1] = stn_max(starts[slice + 1], starts[slice] + lengths[row]);
}

static inline void stn_copy_value(char *to, int64_t at, const stn_field *values, int64_t position) {
    int bytes = stn_type_bytes(values->type);
    if (bytes == 8) // a constant length is one move
        memcpy(to + 8 * at, (const char *)values->data + 8 * position, 8);
    else
        memcpy(to + bytes * at, (const char *)values->data + bytes * position, (size_t)bytes);
}

// One table of entries in the making.
typedef struct {
    stn_packing packing;
    stn_table_kind kind;
    int height; // of a slice
    const int64_t *starts;
    void *items;
} stn_filling;

// Returns where the next entry would go.
static int64_t stn_pack_row(const stn_filling *filling, int64_t row, int64_t at) {
    const stn_packing *packing = &filling->packing;
    const stn_rows *rows = &packing->rows;
    int64_t given = stn_given_row(packing, row);
    for (int64_t entry = rows->start[given], end = rows->start[given + 1]; entry < end; entry++) {
        int64_t position = rows->position ? rows->position[entry] : entry;
        if (packing->filter != STN_ALL && !stn_passes(packing->filter, rows->index[entry], given))
            continue;
        if (filling->kind == STN_COLUMNS)
            ((int32_t *)filling->items)[at] =
                packing->rank ? packing->rank[rows->index[entry]] : (int32_t)rows->index[entry];
        else if (filling->kind == STN_ORIGINS)
            ((int64_t *)filling->items)[at] = position;
        else
            stn_copy_value((char *)filling->items, at, packing->values, position);
        at += filling->height;
    }
    return at;
}

// A short row is padded with the columns of the longest, which are safe to read and near at hand.
static void stn_pack_slice(const stn_filling *filling, int64_t slice) {
    int height = filling->height;
    int64_t ends[STN_SLICE_ROWS];
    int longest = 0;
    for (int lane = 0; lane < height; lane++) {
        int64_t row = slice * height + lane, first = filling->starts[slice] * height + lane;
        ends[lane] = row < filling->packing.count ? stn_pack_row(filling, row, first) : first;
        longest = ends[lane] > ends[longest] ? lane : longest;
    }
    int32_t *columns = filling->kind == STN_COLUMNS ? (int32_t *)filling->items : NULL;
    for (int lane = 0; columns && lane < height; lane++)
        for (int64_t at = ends[lane]; at < filling->starts[slice + 1] * height; at += height)
            columns[at] = columns[at - lane + longest];
}

void stn_inspect_rows(const stn_inspector *inspector, const stn_request *request,
                      stn_field *table) {
    stn_filling filling;
    filling.kind = request->kind;
    filling.height = inspector->mesh->slice_rows;
    filling.starts =
        (const int64_t *)stn_items(inspector, STN_STARTS, request->subject, request->variant);
    const stn_packing *packing = &filling.packing;
    if (!stn_start_packing(inspector, request, &filling.packing))
        return;
    stn_type type = request->kind == STN_COLUMNS   ? STN_I32
                    : request->kind == STN_ORIGINS ? STN_I64
                                                   : packing->values->type;
    int64_t slices = (packing->count + filling.height - 1) / filling.height;
    if (request->kind == STN_VALUES && stn_keeps_layout(inspector) && request->variant == STN_ALL) {
        stn_borrow(table, type, packing->values->data, filling.starts[slices]);
        return;
    }
    filling.items = stn_make_table(inspector, table, type, filling.starts[slices],
                                   filling.height > 1 ? filling.height : 0);
    if (!filling.items)
        return;
    STN_PARALLEL_FOR(stn_inspector_threads(inspector, packing->count))
    for (int64_t slice = 0; slice < slices; slice++)
        stn_pack_slice(&filling, slice);
}

// Likewise in the user's order.
void stn_inspect_diagonal(const stn_inspector *inspector, const stn_request *request,
                          stn_field *table) {
    stn_packing packing;
    const stn_space *space =
        &stn_spaces(inspector->context)[inspector->mesh->relations[request->subject].space];
    char *diagonal =
        stn_start_packing(inspector, request, &packing)
            ? (char *)stn_make_table(inspector, table, space->values.type, packing.count, 0)
            : NULL;
    if (!diagonal)
        return;
    STN_PARALLEL_FOR(stn_inspector_threads(inspector, packing.count))
    for (int64_t row = 0; row < packing.count; row++) {
        int64_t position = stn_find(space, row, row);
        if (position >= 0)
            stn_copy_value(diagonal, packing.rank ? packing.rank[row] : row, packing.values,
                           position);
    }
}

void stn_inspect_coordinates(const stn_inspector *inspector, const stn_request *request,
                             stn_field *table) {
    stn_rows rows = stn_rows_of(inspector, request->subject, false);
    int64_t count = stn_set_size(inspector, rows.from);
    int32_t *pairs = (int32_t *)stn_make_table(inspector, table, STN_I32, rows.start[count], 2);
    for (int64_t row = 0; pairs && row < count; row++) {
        for (int64_t entry = rows.start[row]; entry < rows.start[row + 1]; entry++) {
            pairs[2 * entry] = (int32_t)row;
            pairs[2 * entry + 1] = (int32_t)rows.index[entry];
        }
    }
}

void stn_inspect_entries(const stn_inspector *inspector, const stn_request *request,
                         stn_field *table) {
    stn_packing packing;
    if (!stn_start_packing(inspector, request, &packing))
        return;
    int64_t width = packing.rows.width;
    int32_t *entries = (int32_t *)stn_make_table(inspector, table, STN_I32, packing.count,
                                                 packing.values->rank > 1 ? width : 0);
    if (!entries)
        return;
    STN_PARALLEL_FOR(stn_inspector_threads(inspector, packing.count))
    for (int64_t row = 0; row < packing.count; row++) {
        const int64_t *given = packing.rows.index + stn_given_row(&packing, row) * width;
        for (int64_t i = 0; i < width; i++)
            entries[row * width + i] =
                given[i] >= 0 && packing.rank ? packing.rank[given[i]] : (int32_t)given[i];
    }
}
