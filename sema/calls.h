// Functions, stencils and stages, which are inlined where they are used.
#ifndef STNC_SEMA_CALLS_H
#define STNC_SEMA_CALLS_H

#include "sema/checker.h"

// What a formula needs to be evaluated later as if it were evaluated now.
typedef struct {
    Scope scope;
    const CallChain *calls;
    int call_depth;
} Closure;

// Refuses a kernel or function with too many.
void check_parameter_count(Checker *checker, const AstFunction *function);

// For the function or the expression; the other is NULL.
Closure close_over(Checker *checker, const AstFunction *function, const AstExpr *expr);
// Returns the context to put back.
Context enter_closure(Checker *checker, const Closure *closure);
// A probed field's shape, less what depends on the indices that it was probed at.
Shape probed_shape(const Field *field);

Arguments evaluate_arguments(Checker *checker, AstArguments asts);
// For each parameter, the number of the argument that it takes, or -1 for its default.
int *match_arguments(Checker *checker, Span span, const AstFunction *function, Arguments arguments);

const Function *find_overload(const Function *function, int rank);
// A `fn` or `stencil` over the given scope. `earlier` has its name, or is NULL.
Value function_value(Checker *checker, const AstFunction *ast, Scope scope,
                     const Function *earlier);

Values call(Checker *checker, const AstExpr *ast);
Field *call_stencil(Checker *checker, Span span, const Function *stencil, Arguments arguments);
Field *stage_field(Checker *checker, const AstFunction *stage);

#endif
