// A file that takes its place only once it is complete.
#ifndef STNC_TARGETS_DRIVER_OUTPUT_FILE_H
#define STNC_TARGETS_DRIVER_OUTPUT_FILE_H

#include "targets/driver/format.h"

typedef struct OutputFile OutputFile;

// The absolute name of the file that saving to `path` would make or replace, past symbolic links.
// Returns NULL if that cannot work.
char *output_file_target(const char *path, GError **error);

// Writes the datasets beside the path, under a temporary name. Returns NULL if that fails.
OutputFile *output_file_write(const char *path, const Format *format, const Dataset *datasets,
                              int count, GError **error);
bool output_file_commit(OutputFile *file, GError **error);
// Removes the file unless it was committed.
void output_file_free(OutputFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutputFile, output_file_free)

#endif
