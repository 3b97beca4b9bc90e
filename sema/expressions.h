// Evaluating expressions.
#ifndef STNC_SEMA_EXPRESSIONS_H
#define STNC_SEMA_EXPRESSIONS_H

#include "sema/checker.h"

Value evaluate(Checker *checker, const AstExpr *ast);
// For what is evaluated only at times, or at each point: the statements that it needs go into the
// value, not before it.
Value evaluate_guarded(Checker *checker, const AstExpr *ast);
// The element or slice that the subscripts of an AST_INDEX pick.
Value subscript_field(Checker *checker, const AstExpr *ast, const Field *field);

// These fail unless the value is what they say. `role` names what it is needed for.
Value require_data(Checker *checker, Span span, Value value);
Expr *as_scalar(Checker *checker, Span span, Value value, const char *role);
Expr *as_integer(Checker *checker, Span span, Value value, const char *role);
Expr *as_condition(Checker *checker, Span span, Value value);

// Of a scalar or field.
Type value_type(Value value);

#endif
