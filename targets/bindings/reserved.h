// The words that a user's name must not become.
#ifndef STNC_TARGETS_BINDINGS_RESERVED_H
#define STNC_TARGETS_BINDINGS_RESERVED_H

#include <stdbool.h>

// Keywords of C and C++, and what system headers may define as a macro or a type.
bool reserved_in_c(const char *name);
bool reserved_in_python(const char *name);
// Fortran reserves no words, but the generated module uses iso_c_binding.
bool reserved_in_fortran(const char *name);
// The files of a module with this name would hide a system header or a Python module, or its
// Fortran module would hide an intrinsic that it calls.
bool reserved_for_modules(const char *name);

#endif
