// What --time and --count print.
#ifndef STNC_TARGETS_DRIVER_SPEED_H
#define STNC_TARGETS_DRIVER_SPEED_H

#include "targets/runtime/kernel.h"

// For the latest call of the context. It times a copy, to compare the kernel's traffic with.
void print_speed(stn_context *context, int64_t microseconds);
void print_counts(const stn_counts *counts, bool on_ranks);

#endif
