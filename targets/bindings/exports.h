// The functions that a module offers, and their names in one host language.
#ifndef STNC_TARGETS_BINDINGS_EXPORTS_H
#define STNC_TARGETS_BINDINGS_EXPORTS_H

#include "targets/bindings/names.h"

// Each is NULL where the space has no such function.
typedef struct {
    const char *bind, *update, *count, *points;
} SpaceExports;

typedef struct {
    SpaceExports *spaces;
    const char **kernels;
} Exports;

// Settles the scope. Kernels are named `kernel_prefix` + NAME, and a space's functions
// `space_prefix` + bind_NAME and so on.
Exports exports_name(Arena *arena, const stn_module *module, NameScope *scope,
                     const char *kernel_prefix, const char *space_prefix);

// The library's symbols. All languages call these.
Exports exports_in_c(Arena *arena, const stn_module *module);
// Keeps `prefix`_context and the functions that every context has.
void exports_reserve_context(NameScope *scope, const char *prefix);

#endif
