// Runs one kernel of a module on the numbers and files of a command line, as `stnc run` does.
// Functions that return int give an exit status, and have printed any fault to standard error.
#ifndef STNC_TARGETS_DRIVER_DRIVER_H
#define STNC_TARGETS_DRIVER_DRIVER_H

#include <glib.h>

#include "targets/runtime/host.h"
#include "targets/runtime/kernel.h"

enum { DRIVER_OK, DRIVER_FAULT, DRIVER_USAGE };

// All zeros is a command line with nothing on it.
typedef struct {
    const char *const *words; // [KERNEL] and each NAME=VALUE or NAME=PATH, ended by NULL
    char **saves;             // each NAME=PATH of --save, ended by NULL
    gboolean time, count;
    int threads; // 0 for the default
    stn_schedule schedule;
} DriverOptions;

// The index of the kernel with this name, or for NULL of the only one or `main`; else -1.
int driver_find_kernel(const stn_module *module, const char *name);

// Finds the faults that need no data and no compiled code: names, numbers, suffixes, paths.
int driver_check(const stn_module *module, const DriverOptions *options);
// Checks as above, then loads, runs, saves and prints.
int driver_run(const stn_module *module, const DriverOptions *options);
// Finds the sizes that a run would have, and hands over its context and arguments. It needs only
// what fixes the sizes, and makes no field that is not in a file.
typedef void SizesUser(stn_context *context, const stn_host_argument *arguments, void *data);
int driver_find_sizes(const stn_module *module, const DriverOptions *options, SizesUser *use,
                      void *data);
// Describes the kernel with this name, or for NULL all kernels.
int driver_help(const stn_module *module, const char *kernel);

#endif
