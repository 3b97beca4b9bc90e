#include "cli/commands.h"
#include "cli/plugin.h"

ExitStatus command_run(const Job *job, GError **error) {
    const DriverOptions *options = &job->options->driver;
    if (job->options->target == TARGET_REF)
        return driver_run(job->module, options);
    // A slip on the command line should not cost a compilation.
    ExitStatus status = driver_check(job->module, options);
    if (status != EXIT_OK)
        return status;
    const stn_module *compiled = plugin_load(job, job_kernel_code(job), error);
    return compiled ? (ExitStatus)driver_run(compiled, options) : exit_status_of(*error);
}
