// The command line. Every fault in it is a G_OPTION_ERROR.
#ifndef STNC_CLI_OPTIONS_H
#define STNC_CLI_OPTIONS_H

#include "passes/pipeline.h"
#include "targets/driver/driver.h"

typedef enum {
    COMMAND_RUN,
    COMMAND_BUILD,
    COMMAND_EMIT,
    COMMAND_CHECK,
    COMMAND_EXPLAIN,
    COMMAND_TUNE,
    COMMAND_NONE, // --help or --version, which parsing has answered
} Command;

typedef enum { TARGET_CPU, TARGET_CUDA, TARGET_REF } Target;

typedef struct {
    Command command;
    const char *file;
    const char *kernel; // or NULL
    Target target;
    PassOptions passes;
    DriverOptions driver;
    const char *cc, *cflags, *depfile; // each may be NULL
    const char *directory;             // for the outputs of build and emit
    bool makes_program;                // --driver
    bool describes_kernels;            // --help, after a file that is to be run
    bool uses_tuning;                  // picks up the tuning file, if there is one
    double budget;                     // for tune, in seconds
    int ranks;                         // or 0
    char **arguments;                  // as they were given, for those ranks
    const char *plugin;                // the compiled program, if this process is one of them
} Options;

// The result lives in the arena.
const Options *options_parse(Arena *arena, char **argv, GError **error);

// Sets a G_OPTION_ERROR and returns false.
bool usage_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
