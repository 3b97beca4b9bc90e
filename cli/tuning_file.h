// The file in which `stnc tune` keeps its results. Users store it with their programs, so each
// version of it must open in all later releases. docs/commands.md has the format.
#ifndef STNC_CLI_TUNING_FILE_H
#define STNC_CLI_TUNING_FILE_H

#include "cli/choices.h"
#include "lang/source.h"

typedef struct {
    const char *kernel;
    Choices choices;
    const char *program, *processor;   // checksums of what was measured; each may be NULL
    LIST(const char *) unknown_passes; // to be skipped, but this release has none of that name
} TunedKernel;

typedef struct {
    const char *path;
    bool exists;
    LIST(TunedKernel) kernels;
} TuningFile;

const TuningFile *tuning_file_parse(Arena *arena, const Source *text, GError **error);
// Reads the file beside this source. One that is not there has no kernels.
const TuningFile *tuning_file_read(Arena *arena, const char *source_path, bool for_device,
                                   GError **error);
// NULL if the file says nothing of this kernel.
const TunedKernel *tuning_file_find(const TuningFile *file, const char *kernel);
// Replaces one kernel's entry, and keeps all others as they are on the disk by then.
bool tuning_file_save(Arena *arena, const TuningFile *file, const TunedKernel *entry,
                      GError **error);

#endif
