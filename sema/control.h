// `repeat`, `break` and `if`: regions between stages, statements inside one.
#ifndef STNC_SEMA_CONTROL_H
#define STNC_SEMA_CONTROL_H

#include "sema/variables.h"

struct Loop {
    bool is_forall;    // which no `break` may leave
    Variables carried; // between stages
    Variable
        *passed;     // in a sweep that runs as a `repeat`: carries a `break` on to the loop outside
    Symbol *index;   // inside a stage: of the loop to leave
    Variable *broke; // in a sweep whose `repeat` is outside the stage: to set on leaving
};

void check_repeat(Checker *checker, const AstStmt *ast);
void check_break(Checker *checker, const AstStmt *ast);
void check_branch(Checker *checker, const AstStmt *ast);

// Between stages: a loop that carries what `ast`, a `repeat` or a sweep, assigns. `count` may be
// NULL.
typedef void RepeatBody(Checker *checker, const void *subject, Expr *counter);
void emit_repeat(Checker *checker, const AstStmt *ast, Expr *count, const char *counter_name,
                 RepeatBody *body, const void *subject);
// A variable, false at first, that tells whether a sweep met a `break`.
Variable *break_flag(Checker *checker, Span span);
void emit_break_if(Checker *checker, Span span, Expr *condition);

// At the start of an ordered loop in a stage, whose later iterations see what its body writes.
void touch_assigned(Checker *checker, AstBlock body);

#endif
