#include "cli/cache.h"
#include "cli/commands.h"

#include <gmodule.h>

static const stn_module *load_module(const char *path, const char *accessor_name, GError **error) {
    // It is never closed: OpenMP's threads outlive the call, and may still be in its code.
    GModule *library = g_module_open_full(path, G_MODULE_BIND_LOCAL, error);
    if (!library) {
        g_prefix_error(error, "cannot load the compiled program: ");
        return NULL;
    }
    ModuleAccessor accessor;
    if (g_module_symbol(library, accessor_name, (void **)&accessor))
        return accessor();
    g_set_error(error, G_MODULE_ERROR, G_MODULE_ERROR_FAILED,
                "cannot load the compiled program: %s", g_module_error());
    return NULL;
}

static const stn_module *compile_module(const Job *job, GError **error) {
    g_autoptr(Toolchain) toolchain = toolchain_new(job->options->cc, job->options->cflags, error);
    if (!toolchain)
        return NULL;
    const char *source = bindings_c_plugin(job->arena, job->module, job_kernel_code(job));
    g_autofree char *path = cache_library(toolchain, source, error);
    return path ? load_module(path, bindings_accessor_name(job->arena, job->module), error) : NULL;
}

ExitStatus command_run(const Job *job, GError **error) {
    const DriverOptions *options = &job->options->driver;
    if (job->options->target == TARGET_REF)
        return driver_run(job->module, options);
    // A slip on the command line should not cost a compilation.
    ExitStatus status = driver_check(job->module, options);
    if (status != EXIT_OK)
        return status;
    const stn_module *compiled = compile_module(job, error);
    return compiled ? (ExitStatus)driver_run(compiled, options) : exit_status_of(*error);
}
