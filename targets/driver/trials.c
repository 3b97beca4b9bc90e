#include "targets/driver/trials.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "targets/driver/fault.h"
#include "targets/driver/run.h"

// A call is abandoned after this multiple of the first one's time, but never within the minimum.
#define PATIENCE_FACTOR 3.0
#define MIN_PATIENCE_SECONDS 0.5

struct Trials {
    Invocation invocation;
    Run run;
    const stn_module *module; // of the run's context
    int threads;
    Array *initial, *expected; // by parameter; an `in` parameter has neither
    double patience, deadline;
    int64_t longest_axis;
};

// GLib's clock counts microseconds, and a small kernel takes less than one.
static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int parameter_count(const Trials *trials) {
    return trials->invocation.kernel->parameter_count;
}

static bool copy_outputs(const Trials *trials, Array **copies, GError **error) {
    *copies = g_new0(Array, parameter_count(trials));
    for (int p = 0; p < parameter_count(trials); p++) {
        const Array *array = &trials->run.arrays[p];
        Array *copy = &(*copies)[p];
        if (trials->invocation.kernel->parameters[p].intent == STN_IN)
            continue;
        if (!array_init(copy, array->type, array->rank, array->shape, error))
            return false;
        memcpy(copy->data, array->data, array_bytes(array));
    }
    return true;
}

// `out` parameters too, or a call that wrote nothing would pass on the previous one's results.
static void restore_outputs(Trials *trials) {
    for (int p = 0; p < parameter_count(trials); p++) {
        const Array *initial = &trials->initial[p];
        if (initial->data)
            memcpy(trials->run.arrays[p].data, initial->data, array_bytes(initial));
    }
}

static bool outputs_agree(const Trials *trials) {
    for (int p = 0; p < parameter_count(trials); p++) {
        const Array *expected = &trials->expected[p];
        if (expected->data &&
            memcmp(trials->run.arrays[p].data, expected->data, array_bytes(expected)) != 0)
            return false;
    }
    return true;
}

static int is_overdue(void *trials, G_GNUC_UNUSED int64_t done, G_GNUC_UNUSED int64_t total) {
    return seconds_now() > ((const Trials *)trials)->deadline;
}

static int timed_call(Trials *trials, double *seconds) {
    const Run *run = &trials->run;
    stn_context_set_progress(run->context, is_overdue, trials);
    double start = seconds_now();
    trials->deadline = start + trials->patience;
    int status = stn_call(run->context, run->kernel, run->arguments);
    *seconds = seconds_now() - start;
    return status;
}

static int64_t find_longest_axis(const Run *run) {
    const stn_kernel_info *kernel = run->invocation->kernel;
    int64_t longest = 0;
    for (int i = 0; i < kernel->size_count; i++)
        longest = MAX(longest, stn_sizes(run->context)[kernel->sizes[i]]);
    for (int p = 0; p < kernel->parameter_count; p++)
        for (int axis = 0; axis < run->arrays[p].rank; axis++)
            longest = MAX(longest, run->arrays[p].shape[axis]);
    return longest;
}

static bool make_first_call(Trials *trials, GError **error) {
    double seconds;
    if (!check_status(trials->run.context, timed_call(trials, &seconds), error))
        return false;
    trials->patience = MAX(PATIENCE_FACTOR * seconds, MIN_PATIENCE_SECONDS);
    trials->longest_axis = find_longest_axis(&trials->run);
    return true;
}

Trials *trials_new(const stn_module *module, const DriverOptions *options, GError **error) {
    g_autoptr(Trials) trials = g_new(Trials, 1);
    *trials = (Trials){.module = module, .threads = options->threads, .patience = INFINITY};
    bool is_ready = invocation_init(&trials->invocation, module, options, error) &&
                    run_init(&trials->run, &trials->invocation, trials->threads, error) &&
                    copy_outputs(trials, &trials->initial, error) &&
                    make_first_call(trials, error) &&
                    copy_outputs(trials, &trials->expected, error);
    return is_ready ? g_steal_pointer(&trials) : NULL;
}

static void free_copies(const Trials *trials, Array *copies) {
    for (int p = 0; copies && p < parameter_count(trials); p++)
        array_clear(&copies[p]);
    g_free(copies);
}

void trials_free(Trials *trials) {
    free_copies(trials, trials->initial);
    free_copies(trials, trials->expected);
    run_clear(&trials->run);
    invocation_clear(&trials->invocation);
    g_free(trials);
}

bool trials_use_module(Trials *trials, const stn_module *module, GError **error) {
    if (module == trials->module)
        return true;
    trials->module = module;
    return run_open_context(&trials->run, module, trials->threads, error);
}

TrialOutcome trials_call(Trials *trials, stn_schedule schedule, double *seconds) {
    // What the context has learnt about the caches stays, as it would for a caller.
    stn_schedule *forced = stn_context_schedule(trials->run.context);
    forced->width = schedule.width;
    forced->height = schedule.height;
    forced->depth = schedule.depth;
    restore_outputs(trials);
    int status = timed_call(trials, seconds);
    if (status == STN_CANCELLED)
        return TRIAL_ABANDONED;
    return status == STN_OK && outputs_agree(trials) ? TRIAL_AGREES : TRIAL_DIFFERS;
}

int64_t trials_longest_axis(const Trials *trials) {
    return trials->longest_axis;
}
