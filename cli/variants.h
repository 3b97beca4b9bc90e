// One program, compiled with different sets of passes switched off.
#ifndef STNC_CLI_VARIANTS_H
#define STNC_CLI_VARIANTS_H

#include "cli/commands.h"

typedef struct Variants Variants;

// It lives in the job's arena.
Variants *variants_new(const Job *job);
// The optional passes that alter this program's code, except those that exist to alter rounding.
PassSet variants_switches(const Variants *variants);
// The same set always gives the same module.
const stn_module *variants_load(Variants *variants, PassSet skipped, GError **error);

#endif
