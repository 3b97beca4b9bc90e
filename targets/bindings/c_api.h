// What the header and the source of a C library must agree on. Every result lives in the arena.
#ifndef STNC_TARGETS_BINDINGS_C_API_H
#define STNC_TARGETS_BINDINGS_C_API_H

#include "targets/bindings/exports.h"

// A function of a space: its prototype, and the call to the runtime that is its body.
typedef struct {
    const char *prototype, *call;
} SpaceFunction;

typedef LIST(SpaceFunction) SpaceFunctions;

SpaceFunctions c_space_functions(Arena *arena, const stn_module *module, const Exports *exports,
                                 int space);

// `names` has one entry for each parameter. The context, which comes first, is called `ctx`.
const char *c_kernel_prototype(Arena *arena, const stn_module *module, const Exports *exports,
                               int kernel, const char *const *names);

// A constant expression that needs no header but <stdint.h> and <stdbool.h>.
const char *c_scalar_literal(Arena *arena, stn_type type, stn_scalar value);

#endif
