// A sweep, front by front. Threads share a wide front, and one thread takes a run of narrow ones as
// a single task. Each thread says how far it has come, and waits only for those that worked before.
#include "targets/runtime/mesh/mesh.h"

enum { STN_FRONT_SHARE_COST = 1200 }; // operations that repay a wait for another core

typedef struct {
    stn_context *context;
    const stn_nest *nest;
    const void *const *captured;
    const int32_t *starts;
    int64_t count;
    bool is_reverse;
    int64_t least_share; // elements
    stn_mark marks[STN_MAX_TEAM];
} stn_sweep;

// The elements of the fronts from..to, counted in the sweep's direction.
static stn_size_range stn_front_elements(const stn_sweep *sweep, int64_t from, int64_t to) {
    return sweep->is_reverse ? (stn_size_range){sweep->starts[sweep->count - to],
                                                sweep->starts[sweep->count - from]}
                             : (stn_size_range){sweep->starts[from], sweep->starts[to]};
}

static int stn_front_workers(const stn_sweep *sweep, int64_t front, int threads) {
    stn_size_range elements = stn_front_elements(sweep, front, front + 1);
    return (int)stn_max(1, stn_min(threads, (elements.high - elements.low) / sweep->least_share));
}

// After a failure a thread only keeps count, so that none waits for ever.
static int stn_sweep_as(stn_sweep *sweep, int thread, int threads) {
    int status = STN_OK;
    int earlier_workers = 0;
    for (int64_t first = 0, end = 0; first < sweep->count; first = end) {
        int workers = stn_front_workers(sweep, end++, threads);
        while (workers == 1 && end < sweep->count && stn_front_workers(sweep, end, threads) == 1)
            end++;
        for (int other = 0; thread < workers && other < earlier_workers; other++)
            stn_await(&sweep->marks[other], first);
        earlier_workers = workers;
        if (thread >= workers)
            continue;
        stn_size_range elements = stn_front_elements(sweep, first, end);
        int64_t length = elements.high - elements.low;
        const int64_t chunk[] = {elements.low + length * thread / workers,
                                 elements.low + length * (thread + 1) / workers};
        status = status ? status
                        : sweep->nest->body(sweep->context, sweep->captured, thread, chunk, NULL);
        stn_advance(&sweep->marks[thread], end);
    }
    return status;
}

int stn_run_fronts(stn_inspector inspector, const stn_nest *nest, const void *const *captured,
                   bool is_reverse) {
    stn_context *context = inspector.context;
    const stn_field *starts = stn_table(&inspector, (stn_request){STN_FRONTS, 0, 0, 0, NULL});
    if (!starts)
        return context->status;
    stn_count_pass(context, nest->points, nest->bytes);
    bool is_forced =
        stn_context_schedule(context)->width > 0; // so that small meshes reach all of this
    stn_sweep sweep = {context,
                       nest,
                       captured,
                       starts->data,
                       starts->shape[0] - 1,
                       is_reverse,
                       is_forced ? 1 : STN_FRONT_SHARE_COST / nest->cost + 1,
                       {{0}}};
    int threads = (int)stn_min(stn_min(stn_threads(context), STN_MAX_TEAM),
                               nest->counts[0] / (is_forced ? 1 : 64 * sweep.least_share));
    const int64_t whole[] = {0, nest->counts[0]};
    if (threads <= 1)
        return nest->body(context, captured, 0, whole, NULL);
    int status = STN_OK;
    STN_PRAGMA(omp parallel num_threads(threads) reduction(max : status))
    status = stn_sweep_as(&sweep, stn_thread_number(), stn_team_size());
    return status;
}
