// `forall` and `sweep`.
#ifndef STNC_SEMA_LOOPS_H
#define STNC_SEMA_LOOPS_H

#include "sema/checker.h"

void check_forall(Checker *checker, const AstStmt *ast);
void check_sweep(Checker *checker, const AstStmt *ast);

#endif
