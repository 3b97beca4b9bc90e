// The files that a command makes. They are gathered in memory, and appear complete and together.
#ifndef STNC_CLI_OUTPUTS_H
#define STNC_CLI_OUTPUTS_H

#include "lang/arena.h"

typedef enum {
    OUTPUT_SOURCE,  // holds GENERATED_MARK, and replaces only a file that does
    OUTPUT_PROGRAM, // gets permission to execute
    OUTPUT_DATA,
} OutputKind;

typedef struct {
    const char *path;
    OutputKind kind;
    const char *content;
    size_t bytes;
} Output;

typedef LIST(Output) OutputList;

// Makes missing directories. No old file is replaced until all new ones are on the disk, and none
// at all if one of them is among the `inputs` (ended by NULL) or is a user's own work.
bool outputs_write(OutputList outputs, const char *const *inputs, GError **error);

#endif
