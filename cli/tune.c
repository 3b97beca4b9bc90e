// `stnc tune`: times the candidates of a search on this machine, and reports and saves the best.
#include "cli/search.h"
#include "cli/tuning.h"
#include "cli/variants.h"
#include "targets/driver/progress.h"
#include "targets/driver/trials.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// A candidate gets the least number of timed calls, and more while the sampling time lasts.
enum { MIN_SAMPLES = 3, MAX_SAMPLES = 200 };
#define SAMPLING_SECONDS 0.05
// One that is this many times slower than its rival gets no further call.
#define HOPELESS_FACTOR 1.5

typedef struct {
    Judge judge; // first, so that the search's pointer to it is one to the tuner
    const Job *job;
    GTimer *clock;
    Variants *variants;
    Trials *trials;
    Progress progress;
    int measurements;
    GError **error; // once it is set, the search is given no more time
} Tuner;

static const Timing refused = {INFINITY};

static double elapsed(const Tuner *tuner) {
    return g_timer_elapsed(tuner->clock, NULL);
}

static bool has_time(Judge *judge, double share) {
    const Tuner *tuner = (Tuner *)judge;
    return !*tuner->error && elapsed(tuner) < share * tuner->job->options->budget;
}

static bool call_once(const Tuner *tuner, Choices choices, double *seconds) {
    stn_schedule schedule = {.width = choices.tile[TILE_WIDTH],
                             .height = choices.tile[TILE_HEIGHT],
                             .depth = choices.tile[TILE_DEPTH]};
    TrialOutcome outcome = trials_call(tuner->trials, schedule, seconds);
    if (outcome == TRIAL_DIFFERS) {
        progress_erase();
        fprintf(stderr, "stnc: note: a candidate is left out, since its results differ: %s\n",
                choices_text(tuner->job->arena, choices));
    }
    return outcome == TRIAL_AGREES;
}

static int shortest_first(const void *left, const void *right) {
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

// Disturbances only add time. How well the best call can be repeated shows how much they add.
static Timing summarize(double *samples, int count) {
    qsort(samples, count, sizeof *samples, shortest_first);
    return (Timing){samples[0], samples[MIN(count - 1, 1 + count / 4)] / samples[0] - 1};
}

static Timing take_samples(const Tuner *tuner, Choices choices, double rival) {
    double samples[MAX_SAMPLES], best = INFINITY, end = elapsed(tuner) + SAMPLING_SECONDS;
    int count = 0;
    bool wants_more = true;
    while (wants_more && count < MAX_SAMPLES) {
        if (!call_once(tuner, choices, &samples[count]))
            return refused;
        best = fmin(best, samples[count++]);
        wants_more =
            elapsed(tuner) < end || (count < MIN_SAMPLES && best < HOPELESS_FACTOR * rival);
    }
    return summarize(samples, count);
}

static Timing measure(Judge *judge, Choices choices, double rival) {
    Tuner *tuner = (Tuner *)judge;
    if (*tuner->error)
        return refused;
    double budget = fmin(ceil(tuner->job->options->budget), INT32_MAX);
    progress_report(&tuner->progress, (int64_t)fmin(elapsed(tuner), budget), (int64_t)budget);
    const stn_module *module = variants_load(tuner->variants, choices.skipped, tuner->error);
    if (!module || !trials_use_module(tuner->trials, module, tuner->error))
        return refused;
    tuner->measurements++;
    double warm_up;
    return call_once(tuner, choices, &warm_up) ? take_samples(tuner, choices, rival) : refused;
}

static void report(const Tuner *tuner, const SearchResult *result) {
    printf("default: %.4g s\n", result->default_seconds);
    printf("best: %.4g s (%s)\n", result->seconds,
           choices_text(tuner->job->arena, result->choices));
    printf("ratio: %.2f\n", result->default_seconds / result->seconds);
    printf("measurements: %d%s\n", tuner->measurements,
           result->is_cut_short ? " (a larger --budget would allow more)" : "");
}

static bool run_search(const Job *job, Choices *best, GError **error) {
    g_autoptr(GTimer) clock = g_timer_new();
    Variants *variants = variants_new(job);
    const stn_module *usual = variants_load(variants, 0, error);
    g_autoptr(Trials) trials = usual ? trials_new(usual, &job->options->driver, error) : NULL;
    if (!trials)
        return false;
    Judge judge = {measure, has_time, variants_switches(variants), trials_longest_axis(trials)};
    Tuner tuner = {judge, job, clock, variants, trials, progress_start("seconds"), .error = error};
    SearchResult result = search_choices(&tuner.judge);
    progress_erase();
    if (!*error && isinf(result.default_seconds))
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
                    "cannot tune: the default schedule did not repeat its own results and time");
    if (*error)
        return false;
    report(&tuner, &result);
    *best = result.choices;
    return true;
}

ExitStatus command_tune(const Job *job, GError **error) {
    // Neither a slip on the command line nor a file that cannot be updated should cost a search.
    ExitStatus status = driver_check(job->module, &job->options->driver);
    if (status != EXIT_OK)
        return status;
    const TuningFile *file =
        tuning_file_read(job->arena, job->options->file, job->passes.for_device, error);
    Choices best;
    if (!file || !run_search(job, &best, error))
        return exit_status_of(*error);
    int kernel = driver_find_kernel(job->module, job->options->kernel);
    TunedKernel entry = tuning_entry(job, job->module->kernels[kernel].name, best);
    if (!tuning_file_save(job->arena, file, &entry, error))
        return EXIT_FAULT;
    printf("saved: %s\n", file->path);
    return EXIT_OK;
}
