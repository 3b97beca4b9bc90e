// Built-in names: constants, functions, casts and reductions.
#ifndef STNC_SEMA_BUILTINS_H
#define STNC_SEMA_BUILTINS_H

#include "sema/checker.h"

// For index 0, 1, ...; then NULL.
const char *builtin_name(int index);
bool find_builtin(Checker *checker, const char *name, Value *value);
Value call_builtin(Checker *checker, Span span, const char *name, Arguments arguments);

#endif
