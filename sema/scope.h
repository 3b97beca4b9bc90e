// What names mean: locals, then top-level names, then sizes, then built-ins.
#ifndef STNC_SEMA_SCOPE_H
#define STNC_SEMA_SCOPE_H

#include "sema/checker.h"

// A top-level name. Its declaration is checked when it is first needed.
typedef struct {
    LIST(const AstDecl *) declarations; // several only for stencils of different ranks
    Namespace *namespace;
    enum { GLOBAL_WAITING, GLOBAL_CHECKING, GLOBAL_CHECKED } state;
    Value value;
} Global;

// The top-level names of one file.
struct Namespace {
    LIST(Global *) globals;
    GHashTable *by_name;
    LIST(Namespace *) used;
    GHashTable
        *visible; // name -> Global or NULL, here or in a used file; filled as names are sought
    int last_search;
};

// Refuses a name that another local has.
void declare(Checker *checker, AstName name, Value value);
// Binds without that check.
void rebind(Checker *checker, AstName name, Value value);
// Starts a function's own names.
void enter_function_scope(Checker *checker, Scope captured);
// The current scope, in which each variable that the function or the expression names stands for
// its value of this moment. Either may be NULL.
Scope capture_scope(Checker *checker, const AstFunction *function, const AstExpr *expr);

const Binding *find_local(const Checker *checker, const char *name);
Global *find_global(Checker *checker, AstName name);
// As a local, or at the top level.
bool is_declared(Checker *checker, AstName name);
Symbol *find_size(const Checker *checker, const char *name);
// The size of that name, made visible to the kernel being checked, or else to all.
Symbol *declare_size(Checker *checker, const char *name);

// The meaning of a name, as it is bound. Fails if it has none.
Value look_up(Checker *checker, AstName name);
// The variable that a name stands for, or NULL.
Variable *find_variable(const Checker *checker, const char *name);
// A visible name that is spelt almost the same, or NULL.
const char *similar_name(Checker *checker, const char *name);

#endif
