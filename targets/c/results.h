// The float results of a GPU's nests stay on the device, where later kernels read them. The host
// waits for one only where it needs the value itself.
#ifndef STNC_TARGETS_C_RESULTS_H
#define STNC_TARGETS_C_RESULTS_H

#include "targets/c/writer.h"

// The private slot that holds the scalar on the device, or -1 if the host has it.
int result_slot(const Unit *unit, const Symbol *scalar);
// After a nest has left the cell in that slot. Integers give sizes, and are fetched at once.
void take_result(Writer *host, const Symbol *cell, int slot);
// Returns whether `target = value` only gives such a cell the name of the stage's result.
bool rename_result(Unit *unit, const Symbol *target, const Expr *value);
// Returns a name for the value.
const char *fetch_result(Writer *host, const Symbol *scalar, int slot);

#endif
