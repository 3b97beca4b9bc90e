// Sparse tiling. The nests of a loop are queued, over several steps, and then run together: each
// follows the one before it through the chunks of the mesh, as closely as their reach allows, so it
// finds its data and the tables still in the cache.
//
// Storage that the queued nests reuse is safe too, since they also meet there only within that
// reach.
#include "targets/runtime/chain.h"
#include "targets/runtime/mesh/mesh.h"

#include <stdlib.h>
#include <string.h>

enum {
    STN_MAX_QUEUED = 32,
    STN_QUEUE_WORK = 40000, // operations, below which one thread is quicker
};

// A nest with its own copy of what it captured.
typedef struct {
    stn_nest nest;
    stn_placement placement;
    const int32_t *starts; // of its chunks, or NULL if it takes their numbers
    int hops;              // by which it trails the nest before
    const void *captured[STN_MAX_QUEUED_CAPTURES];
    stn_field values[STN_MAX_QUEUED_CAPTURES];
} stn_queued;

typedef struct {
    int32_t nest, chunk;
} stn_queue_task;

typedef struct {
    stn_context *context;
    const stn_queued *nests;
    int count;
    int64_t chunks;
    const int32_t *reach;
    stn_queue_task *tasks;
    int64_t *is_done;     // [nest][chunk]
    stn_scalar *partials; // of the last nest, [chunk][STN_MAX_TOTALS]
    int64_t next;         // task
} stn_batch;

// The last chunk of the nest before that must be done.
static int64_t stn_last_needed(const int32_t *reach, int hops, int64_t chunk) {
    for (int hop = 0; hop < hops; hop++)
        chunk = reach[chunk];
    return chunk;
}

// Each nest trails by `slack` chunks more than it must, so that threads seldom wait.
static void stn_order_tasks(stn_batch *batch, int slack) {
    int64_t listed[STN_MAX_QUEUED] = {0};
    for (stn_queue_task *task = batch->tasks; listed[batch->count - 1] < batch->chunks;) {
        if (listed[0] < batch->chunks)
            *task++ = (stn_queue_task){0, (int32_t)listed[0]++};
        for (int nest = 1; nest < batch->count; nest++) {
            int64_t next = listed[nest];
            bool is_ready = next < batch->chunks &&
                            (listed[nest - 1] == batch->chunks ||
                             stn_last_needed(batch->reach, batch->nests[nest].hops, next) + slack <
                                 listed[nest - 1]);
            if (is_ready)
                *task++ = (stn_queue_task){nest, (int32_t)listed[nest]++};
        }
    }
}

// No queued nest can fail, but for want of scratch, which the context records.
static void stn_work_on(stn_batch *batch, int thread) {
    int64_t known_done[STN_MAX_QUEUED] = {0};
    for (int64_t number; (number = __atomic_fetch_add(&batch->next, 1, __ATOMIC_RELAXED)) <
                         batch->count * batch->chunks;) {
        stn_queue_task task = batch->tasks[number];
        const stn_queued *queued = &batch->nests[task.nest];
        int64_t needed =
            task.nest > 0 ? stn_last_needed(batch->reach, queued->hops, task.chunk) : -1;
        for (int64_t *known = &known_done[task.nest]; *known <= needed; ++*known)
            stn_await_value(&batch->is_done[(task.nest - 1) * batch->chunks + *known], 1);
        const int64_t chunk[] = {queued->starts ? queued->starts[task.chunk] : task.chunk,
                                 queued->starts ? queued->starts[task.chunk + 1] : task.chunk + 1};
        stn_scalar *partial = batch->partials + (int64_t)task.chunk * STN_MAX_TOTALS;
        stn_start_totals(&queued->nest.totals, partial);
        queued->nest.body(batch->context, queued->captured, thread, chunk, partial);
        __atomic_store_n(&batch->is_done[task.nest * batch->chunks + task.chunk], 1,
                         __ATOMIC_RELEASE);
    }
}

static stn_queued *stn_queued_nests(stn_context *context) {
    return stn_private(context, 0, STN_SLOT_QUEUE, STN_MAX_QUEUED * (int64_t)sizeof(stn_queued));
}

static int stn_batch_threads(const stn_batch *batch) {
    double work = 0;
    for (int nest = 0; nest < batch->count; nest++)
        work += batch->nests[nest].nest.points * batch->nests[nest].nest.cost;
    return work < STN_QUEUE_WORK && !stn_context_schedule(batch->context)->width
               ? 1
               : stn_threads(batch->context);
}

static int stn_run_queue(stn_queue *queue, stn_scalar *scalars) {
    stn_context *context = queue->inspector.context;
    const stn_field *reach = stn_table(&queue->inspector, (stn_request){STN_REACH, 0, 0, 0, NULL});
    stn_batch batch = {context,
                       stn_queued_nests(context),
                       queue->count,
                       reach->shape[0],
                       reach->data,
                       NULL,
                       NULL,
                       NULL,
                       0};
    int64_t tasks = batch.count * batch.chunks;
    queue->count = 0;
    queue->window = queue->bytes = 0;
    batch.is_done =
        stn_private(context, 0, STN_SLOT_TOTALS,
                    (2 * tasks + batch.chunks * STN_MAX_TOTALS) * (int64_t)sizeof(int64_t));
    if (!batch.is_done)
        return STN_ERROR_MEMORY;
    batch.tasks = (stn_queue_task *)(batch.is_done + tasks);
    batch.partials = (stn_scalar *)(batch.is_done + 2 * tasks);
    memset(batch.is_done, 0, (size_t)tasks * sizeof(int64_t));
    int threads = stn_batch_threads(&batch);
    stn_order_tasks(&batch, (threads - 1) / batch.count + (threads > 1));
    STN_PRAGMA(omp parallel num_threads(threads) if (threads > 1))
    stn_work_on(&batch, stn_thread_number());
    for (int64_t chunk = 0; chunk < batch.chunks; chunk++)
        stn_add_totals(&batch.nests[batch.count - 1].nest.totals, scalars,
                       batch.partials + chunk * STN_MAX_TOTALS);
    stn_context_counts(context)->passes -= batch.count - 1;
    return context->status;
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
