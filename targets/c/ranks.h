// Ranks: the module's tables, and the loop round a nest or a chain that runs one rank's share.
#ifndef STNC_TARGETS_C_RANKS_H
#define STNC_TARGETS_C_RANKS_H

#include "targets/c/writer.h"

// Defines stn_this_distributor, if the program runs on ranks.
void define_distribution(Writer *writer, const Program *program);
// The length of an axis in this rank's block.
const char *block_length(Writer *writer, const Symbol *field, int axis);
// Prints the action with `print`, inside its share if it has one.
void print_shared(Writer *writer, const Action *action, void (*print)(Writer *, const Action *));

#endif
