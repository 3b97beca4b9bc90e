// Checks of the IRs' own rules. A fault here is the compiler's, never the program's.
#ifndef STNC_IR_VERIFY_H
#define STNC_IR_VERIFY_H

#include "ir/loop.h"

// The first broken rule in words, or NULL.
const char *verify_program(Program *program);
const char *verify_loops(const LoopProgram *loops);

// What both verifiers share: the symbols in scope, and the first fault.
typedef struct {
    Arena *arena;
    GHashTable *in_scope;
    Symbols scope;
    const char *fault;
} Verifier;

Verifier verifier_new(Arena *arena);
void verify_that(Verifier *verifier, bool holds, const char *format, ...) G_GNUC_PRINTF(3, 4);
void verifier_define(Verifier *verifier, Symbol *symbol);
// Ends the scope of all but the first `count` symbols.
void verifier_leave(Verifier *verifier, int count);
void verify_expr(Verifier *verifier, Expr *expr);
void verify_block(Verifier *verifier, Block block);

#endif
