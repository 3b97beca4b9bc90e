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
        packing->order = stn_items(inspector, STN_ORDER, rows.from, 0);
        packing->rank = stn_items(inspector, STN_RANK, rows.to, 0);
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

// The table is the binding's own, where that is already what is asked for.
static void stn_borrow(stn_field *table, stn_type type, const void *data, int64_t count) {
    *table = (stn_field){(void *)data, NULL, type, 1, {count}, {1}, STN_HOST};
}

void stn_inspect_starts(const stn_inspector *inspector, const stn_request *request,
                        stn_field *table) {
    stn_packing packing;
    if (!stn_start_packing(inspector, request, &packing))
        return;
    const stn_rows *rows = &packing.rows;
    if (!packing.order && packing.filter == STN_ALL) {
        stn_borrow(table, STN_I64, rows->start, packing.count + 1);
        return;
    }
    int64_t *starts = stn_make_table(inspector, table, STN_I64, packing.count + 1, 0);
    for (int64_t row = 0; starts && row < packing.count; row++) {
        int64_t length = rows->start[row + 1] - rows->start[row];
        for (int64_t entry = rows->start[row];
             packing.filter != STN_ALL && entry < rows->start[row + 1]; entry++)
            length -= !stn_passes(packing.filter, rows->index[entry], row);
        starts[row + 1] = length;
    }
    int64_t *lengths =
        starts && packing.order ? STN_NEW_TABLE(inspector->context, packing.count, int64_t) : NULL;
    if (lengths)
        memcpy(lengths, starts + 1, (size_t)packing.count * sizeof *lengths);
    for (int64_t row = 0; !inspector->context->status && row < packing.count; row++)
        starts[row + 1] = starts[row] + (lengths ? lengths[packing.order[row]] : starts[row + 1]);
    free(lengths);
}

static inline void stn_copy_value(char *to, int64_t at, const stn_field *values, int64_t position) {
    int bytes = stn_type_bytes(values->type);
    if (bytes == 8) // a constant length is one move
        memcpy(to + 8 * at, (const char *)values->data + 8 * position, 8);
    else
        memcpy(to + bytes * at, (const char *)values->data + bytes * position, (size_t)bytes);
}

static void stn_pack_row(const stn_packing *packing, stn_table_kind kind, int64_t row, int64_t at,
                         void *items) {
    const stn_rows *rows = &packing->rows;
    int64_t given = stn_given_row(packing, row);
    for (int64_t entry = rows->start[given], end = rows->start[given + 1]; entry < end; entry++) {
        int64_t column = rows->index[entry];
        int64_t position = rows->position ? rows->position[entry] : entry;
        if (!stn_passes(packing->filter, column, given))
            continue;
        if (kind == STN_COLUMNS)
            ((int32_t *)items)[at++] = packing->rank ? packing->rank[column] : (int32_t)column;
        else if (kind == STN_ORIGINS)
            ((int64_t *)items)[at++] = position;
        else
            stn_copy_value(items, at++, packing->values, position);
    }
}

void stn_inspect_rows(const stn_inspector *inspector, const stn_request *request,
                      stn_field *table) {
    stn_packing packing;
    const int64_t *starts = stn_items(inspector, STN_STARTS, request->subject, request->variant);
    if (!stn_start_packing(inspector, request, &packing))
        return;
    stn_type type = request->kind == STN_COLUMNS   ? STN_I32
                    : request->kind == STN_ORIGINS ? STN_I64
                                                   : packing.values->type;
    if (request->kind == STN_VALUES && !packing.order && request->variant == STN_ALL) {
        stn_borrow(table, type, packing.values->data, starts[packing.count]);
        return;
    }
    void *items = stn_make_table(inspector, table, type, starts[packing.count], 0);
    if (!items)
        return;
    STN_PARALLEL_FOR(stn_inspector_threads(inspector, packing.count))
    for (int64_t row = 0; row < packing.count; row++)
        stn_pack_row(&packing, request->kind, row, starts[row], items);
}

// In the user's order of the rows, which reads the space from end to end.
void stn_inspect_diagonal(const stn_inspector *inspector, const stn_request *request,
                          stn_field *table) {
    stn_packing packing;
    const stn_space *space =
        &stn_spaces(inspector->context)[inspector->mesh->relations[request->subject].space];
    char *diagonal = stn_start_packing(inspector, request, &packing)
                         ? stn_make_table(inspector, table, space->values.type, packing.count, 0)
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

void stn_inspect_entries(const stn_inspector *inspector, const stn_request *request,
                         stn_field *table) {
    stn_packing packing;
    if (!stn_start_packing(inspector, request, &packing))
        return;
    int64_t width = packing.rows.width;
    int32_t *entries = stn_make_table(inspector, table, STN_I32, packing.count,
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
