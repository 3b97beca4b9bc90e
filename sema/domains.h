// Domains: the indices of a loop, and the filter on them.
#ifndef STNC_SEMA_DOMAINS_H
#define STNC_SEMA_DOMAINS_H

#include "sema/checker.h"

typedef struct {
    Symbols indices;
    Expr *filter; // optional
} Domain;

void domain_add_filter(Domain *domain, Expr *condition);
// Adds an index over a whole axis, and returns it.
Expr *domain_add_axis(Domain *domain, const char *name, Expr *extent);
// Runs over the points of a shape at which the indices that are given stay fixed, and sets the
// others. `names` is optional.
void domain_add_shape(Checker *checker, Span span, Domain *domain, const Shape *shape,
                      Expr **indices, const char *const *names);
// Keeps only the points of the space.
void domain_add_points(Checker *checker, Span span, Domain *domain, Space *space,
                       Expr *const *point);
// Notes one more loop round the rest of the scope, and refuses too many.
void count_nested_loop(Checker *checker, Span span);
// These two also declare the names.
void domain_add_binder(Checker *checker, Domain *domain, const AstBinder *binder);
Domain resolve_domain(Checker *checker, const AstDomain *ast);

// The loop, with the filter round the body. Without indices there is no loop, and it returns NULL.
Stmt *emit_loop(Checker *checker, Span span, const Domain *domain, bool ordered, Block body);

#endif
