// The scalars that a nest or a chain changes, as its caller hands them over and takes them back.
#ifndef STNC_TARGETS_C_TOTALS_H
#define STNC_TARGETS_C_TOTALS_H

#include "targets/c/writer.h"

// A stn_total.
const char *total_entry(Writer *writer, const Total *total);
// Their count and their table, for a stn_nest or a stn_chain.
const char *totals_entry(Writer *writer, Totals totals);
// Returns the array that now holds their values, or "NULL".
const char *pack_scalars(Writer *writer, Symbols scalars);
// With `declares`, into new variables.
void unpack_scalars(Writer *writer, Symbols scalars, bool declares);

#endif
