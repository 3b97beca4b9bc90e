#include "cli/commands.h"
#include "cli/plugin.h"
#include "cli/ranks.h"

static ExitStatus run_on_ranks(Job job, GError **error) {
    job.passes.only_kernel =
        job.module->kernels[driver_find_kernel(job.module, job.options->kernel)].name;
    KernelCode code = job_kernel_code(&job);
    if (!code.text)
        return EXIT_FAULT;
    g_autofree char *plugin = plugin_compile(&job, code, error);
    return plugin ? ranks_launch(&job, plugin, error) : exit_status_of(*error);
}

ExitStatus command_run(const Job *job, GError **error) {
    const DriverOptions *options = &job->options->driver;
    if (job->options->target == TARGET_REF)
        return driver_run(job->module, options);
    // A slip on the command line should not cost a compilation.
    ExitStatus status = driver_check(job->module, options);
    if (status != EXIT_OK)
        return status;
    if (job->options->ranks)
        return run_on_ranks(*job, error);
    const stn_module *compiled = plugin_load(job, job_kernel_code(job), error);
    return compiled ? (ExitStatus)driver_run(compiled, options) : exit_status_of(*error);
}
