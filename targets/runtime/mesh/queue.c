// Sparse tiling. The nests of a loop are queued, over several steps, until what lies between the
// first and the last would leave the cache. together.c then runs them.
#include "targets/runtime/chain.h"
#include "targets/runtime/mesh/executors.h"

#include <stdlib.h>
#include <string.h>

static stn_queued *stn_queued_nests(stn_context *context) {
    return stn_private(context, 0, STN_SLOT_QUEUE, STN_MAX_QUEUED * (int64_t)sizeof(stn_queued));
}

static int stn_run_queue(stn_queue *queue, stn_scalar *scalars) {
    stn_queue full = *queue;
    queue->count = 0;
    queue->window = queue->bytes = 0;
    return stn_run_together(&full, stn_queued_nests(full.inspector.context), scalars);
}

int stn_flush(stn_queue *queue) {
    return queue->count > 0 ? stn_run_queue(queue, NULL) : STN_OK;
}

int stn_flush_if_shared(stn_queue *queue, const stn_field *field) {
    return stn_field_is_own(field) ? STN_OK : stn_flush(queue);
}

static bool stn_is_field(const stn_placement *placement, int capture) {
    return placement->capture_bytes[capture] == (int)sizeof(stn_field);
}

// Memory that comes back from the pool in another shape has other neighbours.
static bool stn_changes_shape(const stn_queued *earlier, const stn_field *field) {
    for (int capture = 0; capture < earlier->placement.capture_count; capture++) {
        const stn_field *old = &earlier->values[capture];
        if (stn_is_field(&earlier->placement, capture) && old->data == field->data &&
            (old->type != field->type || !stn_same_view(old, field)))
            return true;
    }
    return false;
}

static bool stn_can_join(const stn_queue *queue, const stn_queued *nests, const stn_mesh *mesh,
                         const stn_placement *placement, const void *const *captured) {
    for (int nest = 0; nest < queue->count; nest++)
        for (int capture = 0; capture < placement->capture_count; capture++)
            if (stn_is_field(placement, capture) &&
                stn_changes_shape(&nests[nest], captured[capture]))
                return false;
    return queue->inspector.mesh == mesh;
}

static void stn_keep_captures(stn_queued *queued, const void *const *captured) {
    for (int capture = 0; capture < queued->placement.capture_count; capture++) {
        size_t bytes = (size_t)queued->placement.capture_bytes[capture];
        queued->captured[capture] =
            bytes ? memcpy(&queued->values[capture], captured[capture], bytes) : captured[capture];
    }
}

static bool stn_holds(const stn_queued *queued, const stn_field *field) {
    for (int capture = 0; capture < queued->placement.capture_count; capture++)
        if (stn_is_field(&queued->placement, capture) &&
            queued->values[capture].data == field->data)
            return true;
    return false;
}

// Of the fields and tables that the last nest brings to the queue.
static int64_t stn_new_bytes(const stn_queued *first, const stn_queued *last) {
    int64_t bytes = 0;
    for (int capture = 0; capture < last->placement.capture_count; capture++) {
        const stn_field *field = &last->values[capture];
        bool is_new = stn_is_field(&last->placement, capture);
        for (const stn_queued *earlier = first; is_new && earlier < last; earlier++)
            is_new = !stn_holds(earlier, field);
        bytes +=
            is_new ? field->shape[0] * llabs(field->stride[0]) * stn_type_bytes(field->type) : 0;
    }
    return bytes;
}

// Two nests meet where one writes what the other reads or writes.
static int stn_hops_between(const stn_placement *a, const stn_placement *b) {
    return (int)stn_max(a->writes + stn_max(b->reads, b->writes), a->reads + b->writes);
}

static bool stn_is_full(const stn_queue *queue, int64_t chunks) {
    stn_context *context = queue->inspector.context;
    int64_t depth = stn_context_schedule(context)->depth;
    int64_t chunk_bytes = queue->bytes / chunks;
    return queue->count == STN_MAX_QUEUED ||
           (depth ? queue->count >= depth
                  : queue->window * chunk_bytes > stn_shared_cache_bytes(context) / 3);
}

int stn_enqueue(stn_queue *queue, stn_inspector inspector, const stn_nest *nest,
                const stn_placement *placement, const void *const *captured, stn_scalar *scalars) {
    stn_context *context = inspector.context;
    stn_queued *nests = stn_queued_nests(context);
    const stn_field *reach = stn_table(&inspector, (stn_request){STN_REACH, 0, 0, 0, NULL});
    const int32_t *starts =
        placement->set < 0 ? NULL : stn_items(&inspector, STN_CHUNKS, placement->set, 0);
    if (context->status ||
        (!stn_can_join(queue, nests, inspector.mesh, placement, captured) && stn_flush(queue)))
        return context->status;
    stn_count_pass(context, nest->points, nest->bytes);
    stn_queued *queued = &nests[queue->count];
    queued->nest = *nest;
    queued->placement = *placement;
    queued->starts = starts;
    queued->hops = queue->count > 0 ? stn_hops_between(&queued[-1].placement, placement) : 0;
    stn_keep_captures(queued, captured);
    queue->bytes += stn_new_bytes(nests, queued);
    queue->inspector = inspector;
    queue->count++;
    int64_t middle = reach->shape[0] / 2;
    queue->window += stn_last_needed(reach->data, queued->hops, middle) - middle + 1;
    return nest->totals.count > 0 || stn_is_full(queue, reach->shape[0])
               ? stn_run_queue(queue, scalars)
               : STN_OK;
}
