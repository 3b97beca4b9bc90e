// AST -> stage IR: names, types, sizes, inlining, and the proofs of bounds and of distinct writes.
#ifndef STNC_SEMA_SEMA_H
#define STNC_SEMA_SEMA_H

#include "ir/stage.h"
#include "lang/diagnostics.h"

// Returns NULL after any error.
Program *check_program(Arena *arena, Diagnostics *diagnostics, const AstModule *module);

#endif
