#include "targets/driver/driver.h"

#include <inttypes.h>
#include <unistd.h>

#include "targets/driver/fault.h"
#include "targets/driver/run.h"

static void run_clear(Run *run) {
    for (int p = 0; p < run->invocation->kernel->parameter_count; p++)
        array_clear(&run->arrays[p]);
    g_free(run->arrays);
    g_free(run->arguments);
    stn_context_free(run->context);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static bool check_options(const DriverOptions *options, GError **error) {
    const stn_schedule *schedule = &options->schedule;
    if (options->threads < 0 || options->threads > STN_MAX_THREADS)
        return usage_fault(error, "--threads takes 1 to %d, but got %d", STN_MAX_THREADS,
                           options->threads);
    return (schedule->width >= 0 && schedule->height >= 0 && schedule->depth >= 0) ||
           usage_fault(error, "a tile's width, height and depth cannot be negative");
}

static bool check_readable(const Input *inputs, int count, GError **error) {
    for (int i = 0; i < count; i++)
        if (inputs[i].format && access(inputs[i].text, R_OK) != 0)
            return file_fault(error, "read", inputs[i].text);
    return true;
}

static bool understand(Invocation *invocation, const stn_module *module,
                       const DriverOptions *options, GError **error) {
    return check_options(options, error) && invocation_init(invocation, module, options, error) &&
           check_readable(invocation->spaces, module->space_count, error) &&
           check_readable(invocation->parameters, invocation->kernel->parameter_count, error);
}

static void print_counts(const stn_counts *counts) {
    fprintf(stderr, "passes: %" PRId64 "\n", counts->passes);
    fprintf(stderr, "evaluations: %" PRId64 "\n", counts->evaluations);
    fprintf(stderr, "moved_bytes: %" PRId64 "\n", counts->moved_bytes);
    fprintf(stderr, "field_bytes: %" PRId64 "\n", counts->field_bytes);
    fprintf(stderr, "scratch_bytes: %" PRId64 "\n", counts->scratch_bytes);
}

static bool call_kernel(const Run *run, const DriverOptions *options, GError **error) {
    int64_t start = g_get_monotonic_time();
    int status = stn_call(run->context, run->kernel, run->arguments);
    int64_t elapsed = g_get_monotonic_time() - start;
    if (!check_status(run->context, status, error))
        return false;
    if (options->time)
        fprintf(stderr, "time: %" PRId64 ".%06" PRId64 " s\n", elapsed / G_USEC_PER_SEC,
                elapsed % G_USEC_PER_SEC);
    if (options->count)
        print_counts(stn_context_counts(run->context));
    return true;
}

static bool execute(const Invocation *invocation, const DriverOptions *options, GError **error) {
    const stn_kernel_info *kernel = invocation->kernel;
    g_auto(Run) run = {
        .invocation = invocation,
        .kernel = (int)(kernel - invocation->module->kernels),
        .context = stn_context_new(invocation->module),
        .arrays = g_new0(Array, kernel->parameter_count),
        .arguments = g_new0(stn_host_argument, kernel->parameter_count),
    };
    if (!run.context)
        return data_fault(error, "there is not enough memory for a context");
    *stn_context_schedule(run.context) = options->schedule;
    return check_status(run.context, stn_context_set_threads(run.context, options->threads),
                        error) &&
           load_inputs(&run, error) && call_kernel(&run, options, error) &&
           save_results(&run, error) && print_results(&run, error);
}

static int exit_status(const GError *error) {
    if (!error)
        return DRIVER_OK;
    fprintf(stderr, "%s: error: %s\n", g_get_prgname() ? g_get_prgname() : "stnc", error->message);
    return error->code;
}

int driver_check(const stn_module *module, const DriverOptions *options) {
    g_autoptr(GError) error = NULL;
    g_auto(Invocation) invocation = {0};
    understand(&invocation, module, options, &error);
    return exit_status(error);
}

int driver_run(const stn_module *module, const DriverOptions *options) {
    g_autoptr(GError) error = NULL;
    g_auto(Invocation) invocation = {0};
    if (understand(&invocation, module, options, &error))
        execute(&invocation, options, &error);
    return exit_status(error);
}
