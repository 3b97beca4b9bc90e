// One program, compiled with different sets of passes switched off.
#ifndef STNC_CLI_VARIANTS_H
#define STNC_CLI_VARIANTS_H

#include "cli/commands.h"

typedef struct Variants Variants;

// It lives in the job's arena.
Variants *variants_new(const Job *job);
// The optional passes that alter this program's code, except those that exist to alter rounding.
uint32_t variants_switches(const Variants *variants);
// The same set always gives the same module.
const stn_module *variants_load(Variants *variants, uint32_t skipped, GError **error);

#endif
