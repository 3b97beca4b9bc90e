// Kernels: their signatures first, so that they may call one another, then their bodies.
#ifndef STNC_SEMA_KERNEL_H
#define STNC_SEMA_KERNEL_H

#include "sema/shapes.h"

struct Signature {
    Kernel *ir;
    const AstFunction *ast; // NULL for a kernel that derives a sparse space
    Namespace *namespace;
    Symbols own_sizes; // that its parameters declare
    FieldType *types;  // by parameter
};

// A kernel with no parameters and an empty body.
Signature *signature_new(Checker *checker, AstName name, const char *doc);
Signature *check_signature(Checker *checker, const AstDecl *declaration);
// Takes a Signature.
void check_kernel_body(Checker *checker, const void *signature);
bool is_parameter(const Signature *kernel, const char *name);

#endif
