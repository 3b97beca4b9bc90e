// Finds a table among the context's, or has its inspector make it.
#include "targets/runtime/mesh/mesh.h"
#include "targets/runtime/processor.h"

#include <stdlib.h>
#include <string.h>

static stn_inspect_function *stn_inspector_for(stn_table_kind kind) {
    switch (kind) {
    case STN_VISITS: return stn_inspect_visits;
    case STN_LEVELS: return stn_inspect_levels;
    case STN_FRONTS: return stn_inspect_fronts;
    case STN_REACH: return stn_inspect_reach;
    case STN_ORDER: return stn_inspect_order;
    case STN_RANK: return stn_inspect_rank;
    case STN_CHUNKS: return stn_inspect_chunks;
    case STN_STARTS: return stn_inspect_starts;
    case STN_LENGTHS: return stn_inspect_lengths;
    case STN_DIAGONAL: return stn_inspect_diagonal;
    case STN_COORDINATES: return stn_inspect_coordinates;
    case STN_ENTRIES: return stn_inspect_entries;
    case STN_SHARES: return stn_inspect_shares;
    case STN_OWNED: return stn_inspect_owned;
    case STN_STRETCHES: return stn_inspect_stretches;
    default: return stn_inspect_rows;
    }
}

// A set that no binding fixes may have another size in each call.
static stn_memo_key stn_key_of(const stn_inspector *inspector, stn_request request) {
    stn_memo_key key = {
        inspector->mesh->number, (int)request.kind, request.subject, request.variant, {0}};
    for (int set = 0; set < inspector->mesh->set_count; set++)
        key.sizes[set] = stn_set_size(inspector, set);
    return key;
}

// Each table lies in its memo.
static stn_memo *stn_memo_of(const stn_field *table) {
    return (stn_memo *)((char *)table - offsetof(stn_memo, table));
}

void *stn_make_table(const stn_inspector *inspector, stn_field *table, stn_type type, int64_t count,
                     int64_t width) {
    *table = (stn_field){NULL,    NULL, type, width ? 2 : 1, {count, width}, {width ? width : 1, 1},
                         STN_HOST};
    stn_allocation memory;
    int64_t bytes =
        stn_times_extent(stn_times_extent(count + 1, table->stride[0]), stn_type_bytes(type));
    if (bytes > STN_MAX_BYTES || !stn_allocate(&memory, bytes, true)) {
        stn_fail(inspector->context, STN_ERROR_MEMORY,
                 "there is not enough memory for a table of %lld items", (long long)count);
        return NULL;
    }
    stn_memo_of(table)->memory = memory.base;
    return table->data = memory.data;
}

static STN_COLD int stn_check_mesh_size(const stn_inspector *inspector) {
    int64_t elements = 0;
    for (int set = 0; set < inspector->mesh->set_count; set++)
        elements += stn_set_size(inspector, set);
    if (elements <= INT32_MAX)
        return STN_OK;
    return stn_fail(inspector->context, STN_ERROR_ARGUMENT,
                    "the sets that one loop relates have %lld elements, but at most %d can be "
                    "packed; build with --no-pack",
                    (long long)elements, INT32_MAX);
}

// The tables for other sizes go when the call ends, since a kernel that called this one may use
// them.
static STN_COLD void stn_drop_other_sizes(stn_context *context, const stn_memo_key *key) {
    for (stn_memo *memo = context->memos; memo; memo = memo->next)
        if (memo->key.mesh == key->mesh &&
            memcmp(memo->key.sizes, key->sizes, sizeof key->sizes) != 0)
            memo->is_stale = true;
}

static STN_COLD const stn_field *stn_run_inspector(const stn_inspector *inspector,
                                                   const stn_request *request, stn_memo_key key) {
    stn_context *context = inspector->context;
    stn_memo *memo = stn_check_mesh_size(inspector) ? NULL : STN_NEW_TABLE(context, 0, stn_memo);
    if (!memo)
        return NULL;
    stn_drop_other_sizes(context, &key);
    memo->key = key;
    memo->holds_values = request->kind == STN_VALUES || request->kind == STN_DIAGONAL;
    for (int relation = 0; relation < inspector->mesh->relation_count; relation++)
        memo->spaces |= stn_space_bit(inspector->mesh->relations[relation].space);
    bool is_transposed = request->kind <= STN_ORIGINS && request->variant & STN_TRANSPOSED;
    if (!is_transposed ||
        !stn_index_columns(context, inspector->mesh->relations[request->subject].space))
        stn_inspector_for(request->kind)(inspector, request, &memo->table);
    if (context->status != STN_OK) {
        free(memo->memory);
        free(memo);
        return NULL;
    }
    context->counts.inspections++;
    memo->next = context->memos;
    context->memos = memo;
    return &memo->table;
}

const stn_field *stn_table(const stn_inspector *inspector, stn_request request) {
    stn_memo_key key = stn_key_of(inspector, request);
    for (const stn_memo *memo = inspector->context->memos; memo; memo = memo->next)
        if (memcmp(&memo->key, &key, sizeof key) == 0)
            return &memo->table;
    return inspector->context->status ? NULL : stn_run_inspector(inspector, &request, key);
}

const void *stn_items(const stn_inspector *inspector, stn_table_kind kind, int subject,
                      int variant) {
    const stn_field *table = stn_table(inspector, (stn_request){kind, subject, variant, 0, NULL});
    return table ? table->data : NULL;
}

// Points `table` at the copy on a GPU, which is made when it is first needed.
static void stn_use_copy(stn_context *context, stn_memo *memo, stn_field *table) {
    const stn_processor *processor = stn_processor_of(context);
    int64_t bytes = table->shape[0] * table->stride[0] * stn_type_bytes(table->type);
    bool is_new = !memo->copy.data;
    if (is_new && !processor->allocate_block(&memo->copy, bytes + 1)) {
        stn_fail(context, STN_ERROR_MEMORY,
                 "there is not enough memory on the GPU for a table of %lld bytes",
                 (long long)bytes);
        return;
    }
    table->data = memo->copy.data;
    table->memory = processor->memory;
    if (is_new && bytes > 0)
        stn_transfer(context, STN_FETCH, table, &memo->table, NULL);
    memo->is_stale |= context->status != STN_OK;
}

int stn_inspect(stn_inspector inspector, stn_request request, stn_field *table) {
    const stn_field *found = stn_table(&inspector, request);
    if (found)
        *table = *found;
    if (found && stn_processor_of(inspector.context)->memory != STN_HOST)
        stn_use_copy(inspector.context, stn_memo_of(found), table);
    return inspector.context->status;
}
