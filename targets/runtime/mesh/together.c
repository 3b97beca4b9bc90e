// Runs queued nests together. Each follows the one before it through the chunks of the mesh, as
// closely as their reach allows, so it finds its data and the tables still in the cache. Storage
// that the nests reuse is safe too, since they also meet there only within that reach.
//
// Each thread first takes a part of the mesh for itself, in which each nest does a little less than
// the one before. All threads then share what is left between the parts, and wait chunk by chunk.
#include "targets/runtime/chain.h"
#include "targets/runtime/mesh/executors.h"

#include <string.h>

enum {
    STN_QUEUE_WORK = 40000, // operations, below which one thread is quicker
    STN_MOST_PARTS = 8,     // for each thread
    STN_WINDOWS_IN_PART = 16,
};

typedef struct {
    int32_t nest, chunk;
} stn_queue_task;

typedef struct {
    stn_context *context;
    const stn_queued *nests;
    int count;
    int64_t chunks;
    const int32_t *reach;
    int64_t *is_done;     // [nest][chunk]
    stn_scalar *partials; // of the last nest, [chunk][STN_MAX_TOTALS]
    stn_queue_task *tasks;
    int64_t task_count, next_task;
} stn_batch;

// No queued nest can fail, but for want of scratch, which the context records.
static void stn_run_chunk_of(stn_batch *batch, int thread, stn_queue_task task) {
    const stn_queued *queued = &batch->nests[task.nest];
    const int64_t chunk[] = {queued->starts ? queued->starts[task.chunk] : task.chunk,
                             queued->starts ? queued->starts[task.chunk + 1] : task.chunk + 1};
    stn_scalar *partial = batch->partials + (int64_t)task.chunk * STN_MAX_TOTALS;
    stn_start_totals(&queued->nest.totals, partial);
    queued->nest.body(batch->context, queued->captured, thread, chunk, partial);
    __atomic_store_n(&batch->is_done[task.nest * batch->chunks + task.chunk], 1, __ATOMIC_RELEASE);
}

// With this in place of a thread, a task that is not yet done is only listed.
enum { STN_ANY_THREAD = -1 };

static void stn_take_chunk_of(stn_batch *batch, int thread, stn_queue_task task) {
    if (thread != STN_ANY_THREAD)
        stn_run_chunk_of(batch, thread, task);
    else if (!batch->is_done[task.nest * batch->chunks + task.chunk])
        batch->tasks[batch->task_count++] = task;
}

// Takes, each nest trailing the one before, all tasks that need no chunk outside from..to. A nest
// trails by `slack` chunks more than it must.
static void stn_walk_part(stn_batch *batch, int64_t from, int64_t to, int slack, int thread) {
    int64_t next[STN_MAX_QUEUED] = {from};
    int count = 1; // of the nests that have any such task
    for (; count < batch->count; count++) {
        const stn_queued *nest = &batch->nests[count];
        next[count] =
            from > 0 ? stn_last_needed(batch->reach, nest->hops, next[count - 1] - 1) + 1 : 0;
        if (next[count] >= to)
            break;
    }
    for (bool has_moved = true; has_moved;) {
        has_moved = next[0] < to;
        if (has_moved)
            stn_take_chunk_of(batch, thread, (stn_queue_task){0, (int32_t)next[0]++});
        for (int nest = 1; nest < count; nest++) {
            int64_t ready = next[nest - 1] - (next[nest - 1] < to ? slack : 0);
            if (next[nest] < to &&
                stn_last_needed(batch->reach, batch->nests[nest].hops, next[nest]) < ready) {
                stn_take_chunk_of(batch, thread, (stn_queue_task){nest, (int32_t)next[nest]++});
                has_moved = true;
            }
        }
    }
}

static void stn_share_tasks(stn_batch *batch) {
    int64_t known_done[STN_MAX_QUEUED] = {0};
    for (int64_t number; (number = __atomic_fetch_add(&batch->next_task, 1, __ATOMIC_RELAXED)) <
                         batch->task_count;) {
        stn_queue_task task = batch->tasks[number];
        int64_t needed =
            task.nest > 0 ? stn_last_needed(batch->reach, batch->nests[task.nest].hops, task.chunk)
                          : -1;
        for (int64_t *known = &known_done[task.nest]; *known <= needed; ++*known)
            stn_await_value(&batch->is_done[(task.nest - 1) * batch->chunks + *known], 1);
        stn_run_chunk_of(batch, stn_thread_number(), task);
    }
}

// Each part needs a window of its own in the shared cache. That pays only if what one nest hands to
// the next can stay near the thread's own.
static int64_t stn_part_count(const stn_queue *queue, int64_t chunks, int threads) {
    int64_t room = chunks / (threads * queue->window); // windows for each thread
    int64_t handed_bytes = queue->bytes / chunks * queue->window / queue->count;
    const stn_schedule *schedule = stn_context_schedule(queue->inspector.context);
    if (schedule->width > 0) // so that small meshes reach this too
        return stn_min(threads, chunks);
    return room < 2 || handed_bytes > 2 * schedule->own_cache_bytes
               ? 0
               : threads * stn_min(room / STN_WINDOWS_IN_PART + 1, STN_MOST_PARTS);
}

static void stn_run_on_threads(stn_batch *batch, int64_t parts, int threads) {
    STN_PRAGMA(omp parallel num_threads(threads)) {
        STN_PRAGMA(omp for schedule(dynamic))
        for (int64_t part = 0; part < parts; part++)
            stn_walk_part(batch, batch->chunks * part / parts, batch->chunks * (part + 1) / parts,
                          0, stn_thread_number());
        STN_PRAGMA(omp single)
        stn_walk_part(batch, 0, batch->chunks, (threads - 1) / batch->count + 1, STN_ANY_THREAD);
        stn_share_tasks(batch);
    }
}

static int stn_batch_threads(const stn_batch *batch) {
    double work = 0;
    for (int nest = 0; nest < batch->count; nest++)
        work += batch->nests[nest].nest.points * batch->nests[nest].nest.cost;
    return work < STN_QUEUE_WORK && !stn_context_schedule(batch->context)->width
               ? 1
               : stn_threads(batch->context);
}

int stn_run_together(const stn_queue *queue, const stn_queued *nests, stn_scalar *scalars) {
    stn_context *context = queue->inspector.context;
    const stn_field *reach = stn_table(&queue->inspector, (stn_request){STN_REACH, 0, 0, 0, NULL});
    stn_batch batch = {context, nests, queue->count, reach->shape[0], reach->data, NULL, NULL, NULL,
                       0,       0};
    int64_t tasks = batch.count * batch.chunks;
    batch.is_done =
        stn_private(context, 0, STN_SLOT_TOTALS,
                    (2 * tasks + batch.chunks * STN_MAX_TOTALS) * (int64_t)sizeof(int64_t));
    if (!batch.is_done)
        return STN_ERROR_MEMORY;
    batch.tasks = (stn_queue_task *)(batch.is_done + tasks);
    batch.partials = (stn_scalar *)(batch.is_done + 2 * tasks);
    memset(batch.is_done, 0, (size_t)tasks * sizeof(int64_t));
    int threads = stn_batch_threads(&batch);
    if (threads > 1)
        stn_run_on_threads(&batch, stn_part_count(queue, batch.chunks, threads), threads);
    else
        stn_walk_part(&batch, 0, batch.chunks, 0, 0);
    for (int64_t chunk = 0; chunk < batch.chunks; chunk++)
        stn_add_totals(&nests[batch.count - 1].nest.totals, scalars,
                       batch.partials + chunk * STN_MAX_TOTALS);
    stn_context_counts(context)->passes -= batch.count - 1;
    return context->status;
}
