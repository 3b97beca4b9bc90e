// The interpreter's state, and its three levels: expressions, statements and regions.
#ifndef STNC_TARGETS_REF_MACHINE_H
#define STNC_TARGETS_REF_MACHINE_H

#include "targets/abi.h"

#include <setjmp.h>

// A symbol's value.
typedef struct {
    Number scalar;
    stn_field field;
    int64_t changed; // the time of its last change
} Slot;

typedef struct {
    Number value;
    int64_t time;
} Cached;

// The journal of an enclosing loop.
typedef struct OpenJournal {
    Journal of;
    stn_journal writes;
    struct OpenJournal *outer;
} OpenJournal;

// One call of a kernel.
typedef struct {
    stn_context *context;
    Program *program;
    Slot *slots;   // by symbol
    Cached *cache; // by expression, since a graph that is walked as a tree takes exponential time
    int64_t time, node_began;
    OpenJournal *journals;
    const Symbol *leaving; // the loop that a `break` is on its way out of
    int status;
    jmp_buf failure;
} Machine;

static inline Slot *slot_of(Machine *machine, const Symbol *symbol) {
    return &machine->slots[symbol->id];
}

// Ends the call if the status is a failure.
void proceed(Machine *machine, int status);
void set_scalar(Machine *machine, const Symbol *symbol, Number value);
// Gives the cell memory of its own, filled with a scalar or copied from a field, or left as it is.
void start_cell(Machine *machine, const Symbol *cell, Expr *first);
void *element_at(const stn_field *field, const int64_t *indices);
// The number of the row that has these leading indices.
int64_t sparse_row(Machine *machine, const Space *space, Expr *const *indices);

Number evaluate_expr(Machine *machine, Expr *expr);
void check_requirement(Machine *machine, Span span, Expr *condition, Message message, int status);
void execute_block(Machine *machine, Block block);

#endif
