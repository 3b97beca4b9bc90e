// How a nest's or a group's function gets at the variables of the kernel that calls it.
#ifndef STNC_TARGETS_C_CAPTURES_H
#define STNC_TARGETS_C_CAPTURES_H

#include "targets/c/writer.h"

// The kernel's symbols that the contents read, with those in the extents of dense tables and maps.
// `own` are the cells that the function writes.
Symbols find_captures(Contents *contents, Symbols own);
// In the caller: an array of the spaces and of their addresses, then `last`.
const char *capture_list(Writer *writer, Symbols captures, const char *last);
// In the function: a local for each, taken from `captured`.
void unpack_captures(Writer *writer, Symbols captures);

#endif
