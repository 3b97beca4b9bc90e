// One run of a kernel, from its inputs to its results.
#ifndef STNC_TARGETS_DRIVER_RUN_H
#define STNC_TARGETS_DRIVER_RUN_H

#include "targets/driver/invocation.h"
#include "targets/runtime/host.h"

typedef struct {
    const Invocation *invocation;
    int kernel;
    stn_context *context;
    // By parameter. An `in` scalar that is left to the runtime has no array.
    Array *arrays;
    stn_host_argument *arguments;
} Run;

// Makes a context and loads all inputs. The run must be cleared whether or not this succeeds.
bool run_init(Run *run, const Invocation *invocation, int threads, GError **error);
// Replaces the context by one for this compilation of the program. The arrays stay.
bool run_open_context(Run *run, const stn_module *module, int threads, GError **error);
void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

// Sets the sizes and binds the spaces.
bool load_bindings(Run *run, GError **error);
// Gives each parameter its array and its argument.
bool load_parameters(Run *run, GError **error);
// All files are written before any takes its place.
bool save_results(const Run *run, GError **error);
bool print_results(const Run *run, GError **error);

#endif
