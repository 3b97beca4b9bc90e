#include "targets/driver/driver.h"

#include <unistd.h>

#include "targets/driver/fault.h"
#include "targets/driver/progress.h"
#include "targets/driver/run.h"
#include "targets/driver/speed.h"
#include "targets/runtime/distributor.h"

static bool check_readable(const Input *inputs, int count, GError **error) {
    for (int i = 0; i < count; i++)
        if (inputs[i].file.path && access(inputs[i].file.path, R_OK) != 0)
            return file_fault(error, "read", inputs[i].file.path);
    return true;
}

static bool understand(Invocation *invocation, const stn_module *module,
                       const DriverOptions *options, GError **error) {
    return invocation_init(invocation, module, options, error) &&
           check_readable(invocation->spaces, module->space_count, error) &&
           check_readable(invocation->parameters, invocation->kernel->parameter_count, error);
}

static void print_measures(const Run *run, const DriverOptions *options, int64_t microseconds) {
    if (options->time)
        print_speed(run->context, microseconds);
    if (options->count)
        print_counts(stn_context_counts(run->context), run->invocation->module->distributor);
}

static bool call_kernel(const Run *run, const DriverOptions *options, GError **error) {
    Progress progress = progress_start("steps");
    if (progress.is_wanted)
        stn_context_set_progress(run->context, progress_report, &progress);
    int64_t start = g_get_monotonic_time();
    int status = stn_call(run->context, run->kernel, run->arguments);
    int64_t elapsed = g_get_monotonic_time() - start;
    progress_erase();
    if (!check_status(run->context, status, error))
        return false;
    print_measures(run, options, elapsed);
    return true;
}

static bool execute(const Invocation *invocation, const DriverOptions *options, GError **error) {
    g_auto(Run) run = {0};
    if (!run_init(&run, invocation, options->threads, error))
        return false;
    *stn_context_schedule(run.context) = options->schedule;
    return call_kernel(&run, options, error) && save_results(&run, error) &&
           print_results(&run, error);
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

int driver_find_sizes(const stn_module *module, const DriverOptions *options, SizesUser *use,
                      void *data) {
    g_autoptr(GError) error = NULL;
    g_auto(Invocation) invocation = {0};
    g_auto(Run) run = {0};
    if (invocation_init_for_sizes(&invocation, module, options, &error) &&
        run_init(&run, &invocation, 1, &error))
        use(run.context, run.arguments, data);
    return exit_status(error);
}

// Every rank reads the inputs, and the first gives the results. Of those that fail, one says why.
static int run_as_rank(const stn_module *module, const DriverOptions *options, int rank) {
    g_autoptr(GError) error = NULL;
    g_auto(Invocation) invocation = {0};
    g_auto(Run) run = {0};
    bool is_ready = understand(&invocation, module, options, &error) &&
                    run_init(&run, &invocation, options->threads, &error);
    int failed = module->distributor->first_failure(!is_ready);
    if (failed >= 0 || !is_ready)
        return failed == rank ? exit_status(error) : DRIVER_OK;
    double seconds = 0;
    *stn_context_schedule(run.context) = options->schedule;
    int status = module->distributor->call_whole(run.context, run.kernel, run.arguments, &seconds);
    if (rank == 0 && check_status(run.context, status, &error)) {
        print_measures(&run, options, (int64_t)(seconds * G_USEC_PER_SEC));
        (void)(save_results(&run, &error) && print_results(&run, &error));
    }
    return exit_status(error);
}

int driver_run(const stn_module *module, const DriverOptions *options) {
    if (module->distributor) {
        int status = run_as_rank(module, options, module->distributor->start());
        module->distributor->stop();
        return status;
    }
    g_autoptr(GError) error = NULL;
    g_auto(Invocation) invocation = {0};
    if (understand(&invocation, module, options, &error))
        execute(&invocation, options, &error);
    return exit_status(error);
}
