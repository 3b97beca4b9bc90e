// `if`, `and` and `or`, which evaluate only what they need.
#ifndef STNC_SEMA_CHOICES_H
#define STNC_SEMA_CHOICES_H

#include "sema/checker.h"

Value evaluate_choice(Checker *checker, const AstExpr *ast);

#endif
