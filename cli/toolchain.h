// The user's C compiler, or nvcc. No shell ever sees a command.
#ifndef STNC_CLI_TOOLCHAIN_H
#define STNC_CLI_TOOLCHAIN_H

#include "cli/options.h"

typedef struct Toolchain Toolchain;

// ".c" or ".cu"
const char *source_suffix(const Options *options);
const char *toolchain_suffix(const Toolchain *toolchain);

// `cc` and `cflags` are split into words as a shell would.
Toolchain *toolchain_new(const Options *options, GError **error);
void toolchain_free(Toolchain *toolchain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolchain, toolchain_free)

// Adds all that decides the machine code, other than the source: compiler, flags and processor.
void toolchain_fingerprint(const Toolchain *toolchain, GChecksum *checksum);
// Adds the processor's model and features.
void processor_fingerprint(GChecksum *checksum);

// Each takes paths, and makes the second file from the first.
bool toolchain_compile(const Toolchain *toolchain, const char *source, const char *object,
                       GError **error);
bool toolchain_link(const Toolchain *toolchain, const char *object, const char *library,
                    GError **error);
// `inputs` are sources, objects and libraries, ended by NULL.
bool toolchain_link_program(const Toolchain *toolchain, const char *const *inputs,
                            const char *program, GError **error);
bool toolchain_archive(const char *object, const char *archive, GError **error);

#endif
