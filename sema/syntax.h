// Questions about text that is not yet checked.
#ifndef STNC_SEMA_SYNTAX_H
#define STNC_SEMA_SYNTAX_H

#include "sema/variables.h"

// How often a name stands in an expression, which may be NULL.
int count_mentions(const AstExpr *ast, const char *name);
// The name at the root of `u` or `u[...]`, or NULL.
const AstExpr *root_name(const AstExpr *ast);

// The visible variables that the blocks may assign.
Variables assigned_variables(Checker *checker, AstBlock body, AstBlock otherwise);
// Whether the block holds such a statement; a `break` counts only if it leaves the block.
bool block_holds(AstBlock block, AstStmtKind kind);

#endif
