// The two functions of a group: one for whole blocks of whole vectors, and one for the edges.
#ifndef STNC_TARGETS_C_GROUP_H
#define STNC_TARGETS_C_GROUP_H

#include "ir/stream.h"
#include "targets/c/writer.h"

// C text for the number of lanes.
const char *lane_count(Writer *writer, const Group *group);
// Returns the function's name.
const char *define_group(Unit *unit, const Chain *chain, const Group *group, Symbols captures,
                         bool is_edge);

#endif
