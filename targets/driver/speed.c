#include "targets/driver/speed.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "targets/driver/array.h"

// Source and copy together exceed most caches. The first copy only takes the page faults.
enum { COPY_BYTES = 128 << 20, COPIES = 4 };

// In bytes read and written a second, or 0 if there is no memory to try it with.
static double measure_copy(int threads) {
    g_auto(Array) memory = {0};
    if (!array_init(&memory, STN_U8, 2, (int64_t[]){2, COPY_BYTES}, NULL))
        return 0;
    char *bytes = memory.data;
    int64_t share = COPY_BYTES / threads, best = INT64_MAX;
    for (int copy = 0; copy < COPIES; copy++) {
        int64_t start = g_get_monotonic_time();
#pragma omp parallel for num_threads(threads) schedule(static)
        for (int thread = 0; thread < threads; thread++) {
            char *from = bytes + thread * share;
            if (copy == 0)
                memset(from, 1, share);
            memcpy(from + COPY_BYTES, from, share);
        }
        int64_t elapsed = g_get_monotonic_time() - start;
        best = CLAMP(elapsed, 1, best);
    }
    return 2.0 * COPY_BYTES * G_USEC_PER_SEC / (double)best;
}

void print_speed(stn_context *context, int64_t microseconds) {
    const stn_counts *counts = stn_context_counts(context);
    double seconds = (double)microseconds / G_USEC_PER_SEC;
    fprintf(stderr, "time: %.6f s\n", seconds);
    // The interpreter counts nothing.
    if (counts->moved_bytes == 0 || microseconds == 0)
        return;
    fprintf(stderr, "rate: %.3g Gpoint/s\n", (double)counts->evaluations / seconds / 1e9);
    double traffic = (double)counts->moved_bytes / seconds;
    double bound = measure_copy(stn_threads(context));
    if (bound > 0)
        fprintf(stderr, "memory: %.3g GB/s, %.0f%% of this machine's bound of %.3g GB/s\n",
                traffic / 1e9, 100 * traffic / bound, bound / 1e9);
}

void print_counts(const stn_counts *counts, bool on_ranks) {
    fprintf(stderr, "passes: %" PRId64 "\n", counts->passes);
    fprintf(stderr, "evaluations: %" PRId64 "\n", counts->evaluations);
    fprintf(stderr, "moved_bytes: %" PRId64 "\n", counts->moved_bytes);
    fprintf(stderr, "field_bytes: %" PRId64 "\n", counts->field_bytes);
    fprintf(stderr, "scratch_bytes: %" PRId64 "\n", counts->scratch_bytes);
    fprintf(stderr, "inspections: %" PRId64 "\n", counts->inspections);
    if (on_ranks)
        fprintf(stderr, "messages: %" PRId64 "\nmessage_bytes: %" PRId64 "\n", counts->messages,
                counts->message_bytes);
}
