// A sweep in which each point depends on near neighbours along its first two axes.
//
// With row r and column c counted in the sweep's order, the point (r, c) runs at time c + skew * r.
// A band of rows then advances together, which hides the latency of each row's recurrence, and each
// band follows the one above it on another thread.
#ifndef STNC_PASSES_WAVEFRONT_H
#define STNC_PASSES_WAVEFRONT_H

#include "ir/loop.h"
#include "passes/independence.h"

// Returns whether the nest is such a sweep; if so it is rewritten, to run one band at a time.
bool make_wavefront(Nest *nest, const PerfectNest *loops);
// A loop over all times round a loop over all rows, or nothing if it is no such sweep.
Block whole_wavefront(const Nest *nest, const PerfectNest *loops);

#endif
