// What is known at one place in a kernel.
#ifndef STNC_SEMA_PROVE_FACTS_H
#define STNC_SEMA_PROVE_FACTS_H

#include "lang/diagnostics.h"
#include "sema/prove/affine.h"

// One condition or loop, and through `outer` all that enclose it. Their sets are made on demand,
// since most places have nothing left to prove.
typedef struct Facts {
    struct Facts *outer;
    Expr *condition;
    bool truth;
    Symbol *index;
    GHashTable *visited; // the expressions that were dealt with under these facts
    isl_set *cases;
    bool is_inexact; // see Affine
} Facts;

typedef struct {
    Affine affine;
    Diagnostics *diagnostics;
    LIST(Facts *) with_cases;
} Prover;

Facts *facts_if(Prover *prover, Facts *outer, Expr *condition, bool truth);
Facts *facts_in_loop(Prover *prover, Facts *outer, Symbol *index);
// A copy, for the caller.
isl_set *facts_cases(Prover *prover, Facts *facts);
// What the facts that are inside `outer` depend on. Loops over data count only if `with_bounds`.
int facts_dependence(Prover *prover, const Facts *facts, const Facts *outer, bool with_bounds);

Prover prover_new(Program *program, Diagnostics *diagnostics);
void prover_free(Prover *prover);

#endif
