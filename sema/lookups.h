// Finds sums that run along a whole row or column of a sparse matrix, and so take quadratic time.
#ifndef STNC_SEMA_LOOKUPS_H
#define STNC_SEMA_LOOKUPS_H

#include "sema/domains.h"

// Warns if the loop only adds terms that are zero wherever a matrix stores nothing. It is not
// rewritten, since zero times an infinity is no zero.
void warn_of_dense_sum(Checker *checker, Span span, const Domain *domain, Block body);

#endif
