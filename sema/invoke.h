// A call from one kernel to another.
#ifndef STNC_SEMA_INVOKE_H
#define STNC_SEMA_INVOKE_H

#include "sema/checker.h"

void check_invocation(Checker *checker, const AstExpr *ast);

#endif
