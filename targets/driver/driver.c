#include "targets/driver/driver.h"

#include <unistd.h>

#include "targets/driver/fault.h"
#include "targets/driver/progress.h"
#include "targets/driver/run.h"
#include "targets/driver/speed.h"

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
    if (options->time)
        print_speed(run->context, elapsed);
    if (options->count)
        print_counts(stn_context_counts(run->context));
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

int driver_run(const stn_module *module, const DriverOptions *options) {
    g_autoptr(GError) error = NULL;
    g_auto(Invocation) invocation = {0};
    if (understand(&invocation, module, options, &error))
        execute(&invocation, options, &error);
    return exit_status(error);
}
