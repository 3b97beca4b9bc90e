// The compiler as its commands see it: from a file to what a target makes of it.
#ifndef STNC_CLI_COMPILE_H
#define STNC_CLI_COMPILE_H

#include "passes/pipeline.h"
#include "targets/runtime/module.h"
#include "targets/traffic/query.h"

typedef struct Compilation Compilation;

// Reads, parses and checks a program. On a fault it prints the diagnostics and returns NULL.
Compilation *compile_file(const char *path);
// The same program before any pass, to be scheduled in another way. The original must outlive it.
Compilation *compilation_copy(const Compilation *original);
void compilation_free(Compilation *compilation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Compilation, compilation_free)

// Adds the text of the file and of all that it uses.
void compilation_fingerprint(const Compilation *compilation, GChecksum *checksum);

// All results below live as long as the compilation.

// The file and all that it uses, ended by NULL.
const char *const *compilation_files(Compilation *compilation);
// The program's tables, under the given C identifier. Their kernels run in the interpreter.
const stn_module *compilation_module(Compilation *compilation, const char *name);

// Runs the passes. Call it once, before any of the next three. If ranks cannot share the program
// it prints why, and returns false.
bool compilation_schedule(Compilation *compilation, const PassOptions *options);
// C or CUDA text, to follow the runtime's. It defines the static `run` function stn_run_K for the
// exported kernel with index K, and stn_derive_S for the derived space with index S.
// `private_slots` receives the value for the module's field of that name.
const char *compilation_c_kernels(Compilation *compilation, int *private_slots);
// What each pass did to one kernel (or to all, for NULL), or the IR that `dump_after` asked for.
const char *compilation_explain(Compilation *compilation, const char *kernel);
// The messages that ranks send in the exported kernel with this index.
const char *compilation_traffic(Compilation *compilation, int kernel, const TrafficQuery *query);

#endif
