// Finds a table among the context's, or has its inspector make it.
#include "targets/runtime/mesh/mesh.h"

#include <stdlib.h>
#include <string.h>

static stn_inspect_function *const stn_inspectors[STN_TABLE_KINDS] = {
    [STN_VISITS] = stn_inspect_visits,
    [STN_STAGES] = stn_inspect_stages,
    [STN_FRONTS] = stn_inspect_fronts,
    [STN_REACH] = stn_inspect_reach,
    [STN_ORDER] = stn_inspect_order,
    [STN_RANK] = stn_inspect_rank,
    [STN_CHUNKS] = stn_inspect_chunks,
    [STN_STARTS] = stn_inspect_starts,
    [STN_LENGTHS] = stn_inspect_lengths,
    [STN_COLUMNS] = stn_inspect_rows,
    [STN_VALUES] = stn_inspect_rows,
    [STN_ORIGINS] = stn_inspect_rows,
    [STN_DIAGONAL] = stn_inspect_diagonal,
    [STN_ENTRIES] = stn_inspect_entries,
    [STN_OWNER_STARTS] = stn_inspect_owner_starts,
    [STN_OWNED] = stn_inspect_owned,
    [STN_STRETCHES] = stn_inspect_stretches,
};

// A set that no binding fixes may have another size in each call.
static stn_memo_key stn_key_of(const stn_inspector *inspector, stn_request request) {
    stn_memo_key key = {
        inspector->mesh->number, (int)request.kind, request.subject, request.variant, {0}};
    for (int set = 0; set < inspector->mesh->set_count; set++)
        key.sizes[set] = stn_set_size(inspector, set);
    return key;
}

void *stn_make_table(const stn_inspector *inspector, stn_field *table, stn_type type, int64_t count,
                     int64_t width) {
    *table = (stn_field){NULL,    NULL, type, width ? 2 : 1, {count, width}, {width ? width : 1, 1},
                         STN_HOST};
    // An inspector is always given the table of its memo.
    stn_memo *memo = (stn_memo *)((char *)table - offsetof(stn_memo, table));
    stn_allocation memory;
    int64_t bytes =
        stn_times_extent(stn_times_extent(count + 1, table->stride[0]), stn_type_bytes(type));
    if (bytes > STN_MAX_BYTES || !stn_allocate(&memory, bytes, true)) {
        stn_fail(inspector->context, STN_ERROR_MEMORY,
                 "there is not enough memory for a table of %lld items", (long long)count);
        return NULL;
    }
    memo->memory = memory.base;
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
    *memo = (stn_memo){
        .key = key, .holds_values = request->kind == STN_VALUES || request->kind == STN_DIAGONAL};
    for (int relation = 0; relation < inspector->mesh->relation_count; relation++)
        memo->spaces |= stn_space_bit(inspector->mesh->relations[relation].space);
    stn_inspectors[request->kind](inspector, request, &memo->table);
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

int stn_inspect(stn_inspector inspector, stn_request request, stn_field *table) {
    const stn_field *found = stn_table(&inspector, request);
    if (found)
        *table = *found;
    return inspector.context->status;
}
