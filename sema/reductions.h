// Reductions over a domain, and over a whole field.
#ifndef STNC_SEMA_REDUCTIONS_H
#define STNC_SEMA_REDUCTIONS_H

#include "sema/checker.h"

// For index 0, 1, ...; then NULL.
const char *reduction_name(int index);
Value evaluate_reduction(Checker *checker, const AstExpr *ast);
Value reduce_field(Checker *checker, Span span, const char *name, Value value);

#endif
