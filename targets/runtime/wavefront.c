// A sweep as bands of rows, dealt to the threads in turn. Each band follows the one above it.
// A mark counts band * times + time.
#include "targets/runtime/team.h"

#include "lang/scalar_math.h"

enum {
    STN_BAND_ROWS = 6,       // with their neighbours, no more than the first cache has ways
    STN_STRETCH_COST = 8192, // operations between two looks at the band above
};

static int stn_run_bands(stn_context *context, const stn_nest *nest, const void *const *captured,
                         stn_mark *marks, int thread, int threads) {
    int64_t rows = nest->counts[0];
    int64_t times = nest->counts[1] + nest->skew * rows;
    double column_cost = nest->cost * nest->points / (double)rows / (double)nest->counts[1];
    int64_t stretch =
        threads == 1 ? times : stn_truncate(STN_STRETCH_COST / (STN_BAND_ROWS * column_cost)) + 1;
    int status = STN_OK;
    for (int64_t band = thread; status == STN_OK && band * STN_BAND_ROWS < rows; band += threads) {
        int64_t chunk[4] = {band * STN_BAND_ROWS, stn_min((band + 1) * STN_BAND_ROWS, rows)};
        int64_t end = nest->counts[1] + nest->skew * (chunk[1] - 1);
        for (chunk[2] = nest->skew * chunk[0]; status == STN_OK && chunk[2] < end;
             chunk[2] = chunk[3]) {
            chunk[3] = stn_min(chunk[2] + stretch, end);
            if (threads > 1 && band > 0)
                stn_await(&marks[(band - 1) % threads], (band - 1) * times + chunk[3]);
            status = nest->body(context, captured, thread, chunk, NULL);
            stn_advance(&marks[thread], band * times + (chunk[3] == end ? times : chunk[3]));
        }
    }
    if (status != STN_OK) // no band must wait for one that has failed
        stn_advance(&marks[thread], INT64_MAX);
    return status;
}

int stn_run_wavefront(stn_context *context, const stn_nest *nest, const void *const *captured) {
    stn_count_pass(context, nest->points, nest->bytes);
    if (nest->counts[0] == 0 || nest->counts[1] == 0)
        return STN_OK;
    // A thread needs a few stretches in each band to get going behind the one above.
    int64_t band_cost =
        stn_truncate(nest->cost * nest->points / (double)nest->counts[0] * STN_BAND_ROWS);
    int threads = (int)stn_max(1, stn_min(stn_min(stn_threads(context), STN_MAX_TEAM),
                                          band_cost / (2 * STN_STRETCH_COST)));
    stn_mark marks[STN_MAX_TEAM];
    for (int thread = 0; thread < threads; thread++)
        marks[thread].reached = 0;
#ifdef _OPENMP
    if (threads > 1) {
        int status = STN_OK;
#pragma omp parallel num_threads(threads) reduction(max : status)
        status = stn_run_bands(context, nest, captured, marks, omp_get_thread_num(),
                               omp_get_num_threads());
        return status;
    }
#endif
    return stn_run_bands(context, nest, captured, marks, 0, 1);
}
