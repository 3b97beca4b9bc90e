// Statements and blocks.
#ifndef STNC_SEMA_STATEMENTS_H
#define STNC_SEMA_STATEMENTS_H

#include "sema/checker.h"

// Their names stay in scope.
void check_statements(Checker *checker, AstBlock block);
// In a scope of its own.
void check_block(Checker *checker, AstBlock block);
// Inside a stage: the block's statements, which are not yet emitted.
Block check_inner_block(Checker *checker, AstBlock block);

#endif
