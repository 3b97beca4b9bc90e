// Proofs that reads and writes stay inside their fields, and that plain writes are distinct.
#ifndef STNC_SEMA_PROVE_PROVE_H
#define STNC_SEMA_PROVE_PROVE_H

#include "sema/checker.h"

// Settles each check in one of four ways: it is proved and removed; it always fails, which is an
// error; it fails at some sizes, which a new condition refuses beforehand; or it stays.
void prove_kernel(Checker *checker, Kernel *kernel);

#endif
