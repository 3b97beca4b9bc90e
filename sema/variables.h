// Variables. Between stages an assignment gives a variable a new value; inside a stage it writes
// the variable's cell, and the version tells whether an earlier snapshot is still good.
#ifndef STNC_SEMA_VARIABLES_H
#define STNC_SEMA_VARIABLES_H

#include "sema/checker.h"

struct Variable {
    AstName name;
    Type type;
    Shape shape;
    const Walls *walls;
    int home;      // see Symbol
    int born;      // the clock at its declaration
    Expr *current; // a scalar or whole field; NULL for a variable that is private to a stage
    Symbol *cell;
    int version; // 0 while the cell still equals `current`
    int shared;  // the clock at the start of the latest `forall` that assigns it
};

typedef LIST(Variable *) Variables;

// A variable's value at one moment.
struct Snapshot {
    Variable *variable;
    Expr *current;
    int version;
    int taken;  // the clock
    Stmt *copy; // holds the place where the cell is copied, should it change before a read
};

// `first` is a scalar, or the symbol that `materialise` gave.
void declare_variable(Checker *checker, Variable variable, Expr *first);
// Between stages.
void set_variable(Variable *variable, Expr *value);
// A fresh symbol for a value of the variable.
Symbol *variable_symbol(Checker *checker, const Variable *variable);

Snapshot *take_snapshot(Checker *checker, Variable *variable);
Value snapshot_value(Checker *checker, Snapshot *snapshot, Span span);
// The symbol that holds a field's snapshot for a read at these indices.
Symbol *snapshot_symbol(Checker *checker, Snapshot *snapshot, Expr *const *indices, Span span);
// The same if no cell is involved, else NULL.
Symbol *settled_symbol(const Snapshot *snapshot);

// From here on, the variable's cell may have changed.
void touch_variable(Checker *checker, Variable *variable);
// Emits variable[indices] combiner= value.
void write_variable(Checker *checker, Span span, Variable *variable, Expr *const *indices,
                    Op combiner, Expr *value);

// Runs `work` inside a stage: a new one, unless the checker is in one already.
void within_stage(Checker *checker, Span span, void (*work)(Checker *, const void *),
                  const void *subject);
// Forgets a stage that was abandoned.
void drop_stage(Checker *checker);

#endif
