// A sweep, front by front. Threads share a wide front, and one thread takes a run of narrow ones as
// a single task. Each thread says how far it has come, and waits only for those that worked before.
#include "targets/runtime/mesh/executors.h"

enum {
    STN_FRONT_SHARE_COST = 1200,         // operations that repay a wait for another core
    STN_WIDE_FRONT = 2 * STN_SLICE_ROWS, // elements; it is then sure to hold a whole slice
};

typedef struct {
    stn_context *context;
    const stn_nest *nest;
    const void *const *captured;
    stn_fronts fronts;
    int64_t least_share; // elements
    stn_mark marks[STN_MAX_TEAM];
} stn_sweep;

static int stn_front_workers(const stn_sweep *sweep, int64_t front, int threads) {
    return (int)stn_max(
        1, stn_min(threads, stn_front_width(&sweep->fronts, front) / sweep->least_share));
}

static int stn_run_alone(const stn_sweep *sweep, int64_t first, int64_t last) {
    int status = STN_OK;
    while (first < last && status == STN_OK) {
        stn_front_run run = stn_next_run(&sweep->fronts, &first, last, STN_WIDE_FRONT);
        const int64_t chunk[] = {run.from, run.to, run.is_one_front};
        status = sweep->nest->body(sweep->context, sweep->captured, 0, chunk, NULL);
    }
    return status;
}

// Where one worker's share of a front starts: between slices, but for the front's own ends.
static int64_t stn_share_start(stn_size_range front, int worker, int workers) {
    int64_t even = front.low + (front.high - front.low) * worker / workers;
    return worker == workers ? even : stn_max(front.low, even - even % STN_SLICE_ROWS);
}

static int stn_run_share(const stn_sweep *sweep, int64_t front, int thread, int workers) {
    stn_size_range elements = stn_front_elements(&sweep->fronts, front, front + 1);
    const int64_t chunk[] = {stn_share_start(elements, thread, workers),
                             stn_share_start(elements, thread + 1, workers), true};
    return sweep->nest->body(sweep->context, sweep->captured, thread, chunk, NULL);
}

// After a failure a thread only keeps count, so that none waits for ever.
static int stn_sweep_as(stn_sweep *sweep, int thread, int threads) {
    int status = STN_OK;
    int earlier_workers = 0;
    for (int64_t first = 0, end = 0; first < sweep->fronts.count; first = end) {
        int workers = stn_front_workers(sweep, end++, threads);
        while (workers == 1 && end < sweep->fronts.count &&
               stn_front_workers(sweep, end, threads) == 1)
            end++;
        for (int other = 0; thread < workers && other < earlier_workers; other++)
            stn_await(&sweep->marks[other], first);
        earlier_workers = workers;
        if (thread >= workers)
            continue;
        if (status == STN_OK)
            status = workers == 1 ? stn_run_alone(sweep, first, end)
                                  : stn_run_share(sweep, first, thread, workers);
        stn_advance(&sweep->marks[thread], end);
    }
    return status;
}

int stn_run_fronts(stn_inspector inspector, const stn_nest *nest, const void *const *captured,
                   bool is_reverse) {
    stn_context *context = inspector.context;
    stn_fronts fronts;
    if (stn_find_fronts(inspector, is_reverse, &fronts))
        return context->status;
    stn_count_pass(context, nest->points, nest->bytes);
    bool is_forced =
        stn_context_schedule(context)->width > 0; // so that small meshes reach all of this
    stn_sweep sweep = {
        context, nest, captured, fronts, is_forced ? 1 : STN_FRONT_SHARE_COST / nest->cost + 1,
        {{0}}};
    int threads = (int)stn_min(stn_min(stn_threads(context), STN_MAX_TEAM),
                               nest->counts[0] / (is_forced ? 1 : 64 * sweep.least_share));
    if (threads <= 1)
        return stn_run_alone(&sweep, 0, fronts.count);
    int status = STN_OK;
    STN_PRAGMA(omp parallel num_threads(threads) reduction(max : status))
    status = stn_sweep_as(&sweep, stn_thread_number(), stn_team_size());
    return status;
}
