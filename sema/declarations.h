// Top-level declarations, which may come in any order and are checked on first use.
#ifndef STNC_SEMA_DECLARATIONS_H
#define STNC_SEMA_DECLARATIONS_H

#include "sema/scope.h"

// VALUE_FAULTY after an error. `use` is the place that needs it.
Value global_value(Checker *checker, Global *global, Span use);
// Declares the sizes in the extents of a grid, map or sparse space, ahead of its check.
void declare_sizes_of(Checker *checker, Global *global);
Expr *constant_scalar(Checker *checker, const AstExpr *ast, const char *role);
// Refuses an extent that the host could not work out from sizes.
void check_extent_formula(Checker *checker, Span span, Expr *extent);
// The axes of a grid, map or sparse space.
Grid *declared_axes(Checker *checker, const AstDecl *declaration);

#endif
