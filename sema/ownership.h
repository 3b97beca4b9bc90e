// What the iterations of a `forall` may see of one another's writes.
#ifndef STNC_SEMA_OWNERSHIP_H
#define STNC_SEMA_OWNERSHIP_H

#include "sema/checker.h"

// The moment at which a `forall` began.
typedef struct {
    int clock, first_access;
} Forall;

Forall begin_forall(Checker *checker);
// Refuses what the language forbids, and gives the loop a journal for each variable that needs one.
// `loop` is NULL if the domain has no indices.
void end_forall(Checker *checker, const Forall *forall, Stmt *loop);

#endif
