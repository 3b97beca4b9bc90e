#include "cli/plugin.h"

#include "cli/cache.h"

#include <gmodule.h>

const stn_module *plugin_open(Arena *arena, const char *path, const char *name, GError **error) {
    // It is never closed: OpenMP's threads outlive the call, and may still be in its code.
    GModule *library = g_module_open_full(path, G_MODULE_BIND_LOCAL, error);
    if (!library) {
        g_prefix_error(error, "cannot load the compiled program: ");
        return NULL;
    }
    ModuleAccessor accessor;
    if (g_module_symbol(library, bindings_accessor_name(arena, name), (void **)&accessor))
        return accessor();
    g_set_error(error, G_MODULE_ERROR, G_MODULE_ERROR_FAILED,
                "cannot load the compiled program: %s", g_module_error());
    return NULL;
}

char *plugin_compile(const Job *job, KernelCode code, GError **error) {
    g_autoptr(Toolchain) toolchain = toolchain_new(job->options, error);
    if (!toolchain)
        return NULL;
    const char *source = bindings_c_plugin(job->arena, job->module, code);
    return cache_library(toolchain, source, error);
}

const stn_module *plugin_load(const Job *job, KernelCode code, GError **error) {
    g_autofree char *path = plugin_compile(job, code, error);
    return path ? plugin_open(job->arena, path, job->module->name, error) : NULL;
}
