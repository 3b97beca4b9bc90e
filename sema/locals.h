// `let` and `var`.
#ifndef STNC_SEMA_LOCALS_H
#define STNC_SEMA_LOCALS_H

#include "sema/checker.h"

void check_let(Checker *checker, const AstStmt *ast);
void check_var(Checker *checker, const AstStmt *ast);

#endif
