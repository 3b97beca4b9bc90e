// What each command does with a program that has passed its checks.
// A command that fails sets the error, unless it has printed its own message.
#ifndef STNC_CLI_COMMANDS_H
#define STNC_CLI_COMMANDS_H

#include "cli/compile.h"
#include "cli/options.h"
#include "cli/tuning_file.h"
#include "targets/bindings/bindings.h"

typedef enum {
    EXIT_OK = DRIVER_OK,
    EXIT_FAULT = DRIVER_FAULT, // in the program, its data or the C compiler
    EXIT_USAGE = DRIVER_USAGE,
} ExitStatus;

typedef struct {
    Arena *arena;
    const Options *options;
    Compilation *compilation;
    const stn_module *module;
    PassOptions passes;       // the command line's, and the tuning's
    const TuningFile *tuning; // or NULL
} Job;

ExitStatus command_run(const Job *job, GError **error);
// Serves both `build` and `emit`.
ExitStatus command_build(const Job *job, GError **error);
ExitStatus command_explain(const Job *job, GError **error);
ExitStatus command_tune(const Job *job, GError **error);

// Schedules the program and writes its kernels in C. Call it once. The text is NULL if ranks
// cannot share the program, and the reason has been printed.
static inline KernelCode job_kernel_code(const Job *job) {
    KernelCode code = {.is_cuda = job->passes.for_device, .is_mpi = job->passes.on_ranks};
    if (compilation_schedule(job->compilation, &job->passes))
        code.text = compilation_c_kernels(job->compilation, &code.private_slots);
    return code;
}

static inline ExitStatus exit_status_of(const GError *error) {
    return error->domain == G_OPTION_ERROR ? EXIT_USAGE : EXIT_FAULT;
}

#endif
