// A chain: its groups' functions, its tables for the walker, and the call of that.
#ifndef STNC_TARGETS_C_CHAIN_H
#define STNC_TARGETS_C_CHAIN_H

#include "targets/c/writer.h"

void print_chain(Writer *caller, const Action *action);

// An initialiser with one item for each of the walker's axes.
const char *by_axis(Writer *writer, const Chain *chain, const char *const *items,
                    const char *absent);
// A stn_box. An end that is NULL lies beyond any grid.
const char *box_entry(Writer *writer, const Chain *chain, Expr *const *from, Expr *const *to);
// The groups' own names for layers, the counter and the clocks are no variables of the kernel.
Symbols chain_captures(const Chain *chain, Contents *contents);

#endif
