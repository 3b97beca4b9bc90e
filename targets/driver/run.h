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

// Sets the sizes, binds the spaces, and gives each parameter its array and its argument.
bool load_inputs(Run *run, GError **error);
// All files are written before any takes its place.
bool save_results(const Run *run, GError **error);
bool print_results(const Run *run, GError **error);

#endif
