// The typing of operators, on scalars and fields.
#ifndef STNC_SEMA_OPERATORS_H
#define STNC_SEMA_OPERATORS_H

#include "sema/checker.h"

// `min` and `max` take any number of operands.
Value apply_operator(Checker *checker, Span span, Op op, Values operands);

#endif
