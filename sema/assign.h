// Assignments, each of which is a `forall` of one statement.
#ifndef STNC_SEMA_ASSIGN_H
#define STNC_SEMA_ASSIGN_H

#include "sema/checker.h"

void check_assignment(Checker *checker, const AstStmt *ast);
// The variable at the root of a target. Fails if there is none.
Variable *target_variable(Checker *checker, const AstExpr *target);
// Assigns a value to a variable, or to a slice of one that brings in no new index.
void assign_value(Checker *checker, const AstExpr *target, Value value);

#endif
