// The proof that no two iterations of a `forall` write one element, unless both accumulate.
#ifndef STNC_SEMA_PROVE_DISTINCT_H
#define STNC_SEMA_PROVE_DISTINCT_H

#include "sema/prove/facts.h"

// Takes the run-time check off each journal for which the proof succeeds, and reports affine writes
// that can meet.
void prove_distinct(Prover *prover, Facts *facts, Stmt *loop);

#endif
