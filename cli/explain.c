#include "cli/commands.h"
#include "cli/tuning.h"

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

ExitStatus command_explain(const Job *job, GError **error) {
    const char *kernel = job->options->kernel;
    if (kernel && !check_kernel_exists(job->module, kernel, error))
        return EXIT_USAGE;
    compilation_schedule(job->compilation, &job->passes);
    if (!job->passes.dump_after && !job->passes.draws_graph)
        fputs(tuning_explain(job), stdout);
    fputs(compilation_explain(job->compilation, kernel), stdout);
    return EXIT_OK;
}
