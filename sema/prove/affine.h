// Expressions as isl's integer sets, and back.
//
// Every unknown is a parameter of the sets. What is not affine becomes an unknown of its own, so a
// set always holds at least the cases that can occur. Each isl object that is returned belongs to
// the caller, and is NULL once isl has used up its budget.
#ifndef STNC_SEMA_PROVE_AFFINE_H
#define STNC_SEMA_PROVE_AFFINE_H

#include "ir/stage.h"

#include <isl/aff.h>
#include <isl/set.h>

// What an unknown stands for. A set of these says what an expression depends on.
typedef enum {
    ON_ARGUMENTS = 1, // sizes and integer parameters
    ON_COUNTERS = 2,  // of a `repeat` between stages
    ON_INDICES = 4,
    ON_DATA = 8,
} Dependence;

// Each `!=`, `min` or `abs` may double the pieces of a set, and isl's time grows faster still.
enum { MAX_PIECES = 64 };

typedef struct {
    Program *program;
    isl_ctx *isl;
    GHashTable *unknowns; // Expr -> what isl's identifiers point to
    GHashTable *dependences;
    // The present question has left out something affine. An empty set still proves that no case
    // exists, but the cases of any other need not occur.
    bool is_inexact;
} Affine;

Affine affine_new(Program *program);
void affine_free(Affine *affine);
// Starts a question, with a fresh budget of operations for isl.
void affine_renew(Affine *affine);

int dependence_of(Affine *affine, Expr *expr);
isl_set *affine_universe(Affine *affine);
isl_pw_aff *affine_value(Affine *affine, Expr *integer);
// The cases in which a condition has the given truth.
isl_set *affine_cases(Affine *affine, Expr *condition, bool truth);
// The cases in which an index or counter is in its range.
isl_set *affine_range(Affine *affine, Symbol *index);

// Takes the set, and leaves out the unknowns of the given kinds.
isl_set *affine_forget(isl_set *set, int dependences);
int affine_set_dependence(isl_set *set);
// The condition that holds exactly in `cases`, given `known`; or NULL. Takes neither.
Expr *affine_condition(Affine *affine, isl_set *cases, isl_set *known);

#endif
