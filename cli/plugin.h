// Brings a compiled program into this process.
#ifndef STNC_CLI_PLUGIN_H
#define STNC_CLI_PLUGIN_H

#include "cli/commands.h"

// The job's module, with this code for its kernels. It is compiled through the cache.
const stn_module *plugin_load(const Job *job, KernelCode code, GError **error);
// The two halves of that. The first returns the path that the second takes.
char *plugin_compile(const Job *job, KernelCode code, GError **error);
const stn_module *plugin_open(Arena *arena, const char *path, const char *name, GError **error);

#endif
