#include "targets/runtime/nest.h"

#include "lang/scalar_math.h"

#ifdef _OPENMP
#include <omp.h>
#endif

enum {
    STN_MAX_CHUNKS = 128,
    STN_CHUNK_COST = 20000, // operations; less would not repay waking a thread
};

int stn_thread_number(void) {
#ifdef _OPENMP
    return omp_get_thread_num();
#else
    return 0;
#endif
}

void stn_start_totals(const stn_totals *totals, stn_scalar *partial) {
    for (int i = 0; i < totals->count; i++)
        partial[i] = totals->items[i].identity;
}

void stn_add_totals(const stn_totals *totals, stn_scalar *scalars, const stn_scalar *partial) {
    for (int i = 0; i < totals->count; i++)
        scalars[i] = stn_combine(totals->items[i].combiner, totals->items[i].is_float, scalars[i],
                                 partial[i]);
}

// The chunks depend on the shape alone, and are combined in order, so every number of threads gives
// the same bits.
static int stn_run_chunks(stn_context *context, const stn_nest *nest, const void *const *captured,
                          stn_scalar *scalars, int chunks) {
    stn_scalar partial[STN_MAX_CHUNKS][STN_MAX_TOTALS];
    int statuses[STN_MAX_CHUNKS];
    int64_t size = nest->counts[0] / chunks;
    int64_t longer = nest->counts[0] % chunks;
#ifdef _OPENMP
#pragma omp parallel for num_threads(stn_threads(context)) schedule(static)
#endif
    for (int chunk = 0; chunk < chunks; chunk++) {
        int64_t from = chunk * size + stn_min(chunk, longer);
        stn_start_totals(&nest->totals, partial[chunk]);
        const int64_t bounds[] = {from, from + size + (chunk < longer)};
        statuses[chunk] =
            nest->body(context, captured, stn_thread_number(), bounds, partial[chunk]);
    }
    for (int chunk = 0; chunk < chunks; chunk++) {
        if (statuses[chunk] != STN_OK)
            return statuses[chunk];
        stn_add_totals(&nest->totals, scalars, partial[chunk]);
    }
    return STN_OK;
}

void stn_count_pass(stn_context *context, double extent, int bytes) {
    stn_counts *counts = stn_context_counts(context);
    int64_t points = stn_truncate(extent);
    counts->passes += points > 1;
    counts->evaluations = stn_add(counts->evaluations, points);
    counts->moved_bytes = stn_add(counts->moved_bytes, stn_mul(points, bytes));
}

int stn_run_nest(stn_context *context, const stn_nest *nest, const void *const *captured,
                 stn_scalar *scalars) {
    stn_count_pass(context, nest->points, nest->bytes);
    int64_t chunks = stn_truncate(nest->points * nest->cost / (double)STN_CHUNK_COST);
    chunks = stn_min(stn_min(chunks, STN_MAX_CHUNKS), nest->counts[0] / nest->least_chunk);
    const int64_t whole[] = {0, nest->counts[0]};
    if (chunks <= 1)
        return nest->body(context, captured, 0, whole, scalars);
    // A power of two is shared evenly by the usual numbers of threads.
    return stn_run_chunks(context, nest, captured, scalars,
                          1 << (63 - __builtin_clzll((uint64_t)chunks)));
}
