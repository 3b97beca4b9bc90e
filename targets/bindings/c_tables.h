// Writes a module's tables as C initialisers.
#ifndef STNC_TARGETS_BINDINGS_C_TABLES_H
#define STNC_TARGETS_BINDINGS_C_TABLES_H

#include "targets/bindings/bindings.h"

// Defines the static stn_this_module, whose kernels are stn_run_K and stn_derive_S.
void c_append_tables(Arena *arena, GString *out, const stn_module *module, KernelCode code);

#endif
