#include "cli/commands.h"
#include "cli/tuning.h"
#include "targets/runtime/chain.h"

#include <stdio.h>

static bool check_kernel_exists(const stn_module *module, const char *name, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (int k = 0; k < module->kernel_count; k++) {
        if (g_str_equal(module->kernels[k].name, name))
            return true;
        g_string_append_printf(names, "%s%s", k ? ", " : "", module->kernels[k].name);
    }
    return usage_error(error, "unknown kernel '%s'; the file exports %s", name,
                       names->len ? names->str : "none");
}

typedef struct {
    const Job *job;
    int kernel;
} Asking;

static void print_traffic(stn_context *context, const stn_host_argument *arguments, void *data) {
    const Asking *asking = data;
    const Options *options = asking->job->options;
    const TrafficQuery query = {context, arguments, options->ranks,
                                (int)MAX(options->driver.schedule.depth, 1)};
    fputs(compilation_traffic(asking->job->compilation, asking->kernel, &query), stdout);
}

static ExitStatus explain_traffic(const Job *job) {
    Asking asking = {job, driver_find_kernel(job->module, job->options->kernel)};
    stn_module module = *job->module;
    module.private_slots += STN_CHAIN_SLOTS; // for the walker's plans
    return (ExitStatus)driver_find_sizes(&module, &job->options->driver, print_traffic, &asking);
}

ExitStatus command_explain(const Job *job, GError **error) {
    const char *kernel = job->options->kernel;
    if (kernel && !check_kernel_exists(job->module, kernel, error))
        return EXIT_USAGE;
    PassOptions passes = job->passes;
    passes.only_kernel = kernel;
    if (!compilation_schedule(job->compilation, &passes))
        return EXIT_FAULT;
    if (!job->passes.dump_after && !job->passes.draws_graph)
        fputs(tuning_explain(job), stdout);
    fputs(compilation_explain(job->compilation, kernel), stdout);
    return job->options->ranks && !job->passes.dump_after ? explain_traffic(job) : EXIT_OK;
}
