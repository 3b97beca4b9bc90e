// One exchange on all ranks, planned by the runtime's own code.
#ifndef STNC_TARGETS_TRAFFIC_EXCHANGES_H
#define STNC_TARGETS_TRAFFIC_EXCHANGES_H

#include "ir/loop.h"
#include "targets/runtime/ranks/blocks.h"

// The scalars whose values are known.
typedef struct {
    Symbols symbols;
    Exprs values;
} Known;

typedef struct {
    int64_t messages, bytes;
} Sent;

typedef struct {
    Program *program;
    stn_context *context;
    stn_rank_grid *grids; // as each rank sees it
    int ranks;
} Machine;

// The value, or NULL if it depends on more than what is known.
Expr *known_value(const Known *known, Expr *expr);
// These add the exchange so many times to `sent`, by rank. They return false if it depends on data.
bool count_needs(const Machine *machine, const Known *known, const Share *share, int64_t times,
                 Sent *sent);
bool count_block(const Machine *machine, const Known *known, const Action *tiled, int depth,
                 int64_t times, Sent *sent);

#endif
