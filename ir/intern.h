// The table in which each expression stands once. Only the constructors use it.
#ifndef STNC_IR_INTERN_H
#define STNC_IR_INTERN_H

#include "ir/expr.h"

GHashTable *intern_table_new(void);
// The expression equal to `key`, whose derived members are ignored.
Expr *intern(Program *program, Expr key);

#endif
