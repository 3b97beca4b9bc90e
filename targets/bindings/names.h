// Chooses what users' names are called in each host language.
#ifndef STNC_TARGETS_BINDINGS_NAMES_H
#define STNC_TARGETS_BINDINGS_NAMES_H

#include "lang/arena.h"
#include "targets/runtime/module.h"

typedef enum { HOST_C, HOST_PYTHON, HOST_FORTRAN } HostLanguage;

// Names that must differ from one another and from the language's reserved words.
typedef struct NameScope NameScope;

NameScope *name_scope_new(Arena *arena, HostLanguage language);
// Keeps words, given with a space between each two, for the generated code's own use.
void name_scope_reserve(NameScope *scope, const char *words);
// Asks for a name. Settling stores it in `result`.
void name_scope_request(NameScope *scope, const char *name, const char **result);
// A name that is reserved or taken gets trailing underscores. Names that need no change are served
// first, then those that need only underscores, then those that are respelt, each in order of
// request.
void name_scope_settle(NameScope *scope);

// Requests a name for each parameter, and returns the array that settling fills.
const char **name_scope_request_parameters(NameScope *scope, const stn_kernel_info *kernel);

// The module's name for a .stn file: an identifier in all host languages. Free it with g_free.
char *module_name_for_path(const char *path);

#endif
