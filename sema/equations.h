// The sizes of a kernel that is called, from the shapes of its arguments.
#ifndef STNC_SEMA_EQUATIONS_H
#define STNC_SEMA_EQUATIONS_H

#include "sema/checker.h"

// formula == extent. One symbol may stand in both, for the callee's size and for the caller's.
typedef struct {
    Expr *formula; // of the callee's sizes
    Expr *extent;  // in the caller's terms
    Span span;
} Equation;

typedef LIST(Equation) Equations;

// Adds to the call each size that the equations fix. Whether they then hold is not checked here.
void solve_equations(Checker *checker, Node *call, Equations equations);
// A formula of the callee's sizes, with the values that the call gives them.
Expr *in_callers_terms(const Node *call, Expr *formula);

#endif
