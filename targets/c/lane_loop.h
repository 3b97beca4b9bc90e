// The loops of a nest that run in lanes; see ir/lanes.h.
#ifndef STNC_TARGETS_C_LANE_LOOP_H
#define STNC_TARGETS_C_LANE_LOOP_H

#include "targets/c/writer.h"

// At the start of the nest's function, and after it has stored its scalars.
void open_lanes(Writer *writer, const Nest *nest);
void close_lanes(Writer *writer, Symbols scalars);

void print_lane_loop(Writer *writer, const Stmt *loop);

#endif
