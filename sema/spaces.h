// Maps and sparse spaces.
#ifndef STNC_SEMA_SPACES_H
#define STNC_SEMA_SPACES_H

#include "sema/checker.h"

Value check_map(Checker *checker, const AstDecl *declaration);
Value check_sparse(Checker *checker, const AstDecl *declaration);

#endif
