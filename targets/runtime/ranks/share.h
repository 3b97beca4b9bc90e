// One rank's share of a nest or a chain, as generated code describes it; see ir/ranks.h.
//
// A field variable holds this rank's block and nothing else. A nest indexes globally, through views
// whose origin is moved. Where it reads beyond a block, it is given a *window*: a copy of just the
// region that it needs. Its interior needs none, and runs while the halos are on their way.
#ifndef STN_SHARE_H
#define STN_SHARE_H

#include "targets/runtime/distributor.h"
#include "targets/runtime/nest.h"
#include "targets/runtime/ranks/blocks.h"

typedef enum {
    STN_HELD,      // only this rank's block is used
    STN_FETCHED,   // read wherever the survey says
    STN_COPIED,    // the same, but always through a window, since the nest also writes the field
    STN_PARTIAL,   // whole on each rank, and accumulated into
    STN_LOGGED,    // whole on each rank; an element is changed by one, or by several alike
    STN_HALOED,    // over a set, and read at ghosts
    STN_SCATTERED, // over a set, and accumulated into at ghosts
    STN_ASSIGNED,  // over a set, and written at ghosts
    STN_MARKS,     // no field, but a bool for each element of the operand before, if it is written
    STN_GLOBAL_TABLE, // no field, but the user's number for each element of the first axis's set
    STN_LOCAL_TABLE,  // the same for this rank's number of each entry of the first axis's space
    STN_ROW_TABLE,    // likewise, of each entry's row
} stn_role;

typedef struct {
    stn_field *field;
    stn_role role;
    stn_total total; // how it is accumulated into
    stn_axis axes[STN_MAX_RANK];
    const char *place, *name; // of one that is assigned, for the message of a conflict
    // The runtime's:
    stn_field view, window;
    stn_region own;
} stn_operand;

// The indices along one axis that are this rank's. Loops run over a span; writes test a fence.
typedef struct {
    stn_axis axis;
    bool is_span;
    // The runtime's:
    stn_interval now, all, interior;
} stn_stretch;

typedef struct stn_share stn_share;

// Calls stn_need for all that the part in `stretches[].now` reads.
#define STN_SURVEY(name)                                                                           \
    static int name(stn_context *context, const void *const *captured,                             \
                    STN_LOCAL const stn_share *share)

struct stn_share {
    int site, operand_count, stretch_count;
    stn_operand *operands;
    stn_stretch *stretches;
    int (*survey)(stn_context *context, const void *const *captured, const stn_share *share);
    const void *const *captured;
    stn_totals totals;
    // The runtime's:
    int part;
    bool has_interior;
    stn_scalar firsts[STN_MAX_TOTALS];
};

// The length of this rank's block along an axis.
STN_INTERNAL int64_t stn_block_length(const stn_context *context, int dimension, int space,
                                      int64_t extent);
STN_INTERNAL int stn_need(stn_context *context, const stn_share *share, int operand,
                          const stn_region *region);

// Starts the exchange. The totals in `scalars` start again, to be this rank's alone.
STN_INTERNAL int stn_open_share(stn_context *context, stn_share *share, stn_scalar *scalars);
// Sets the views and intervals of the next part. There is at least one, unless the call has failed.
STN_INTERNAL bool stn_next_part(stn_context *context, stn_share *share);
// Combines what the ranks have accumulated.
STN_INTERNAL int stn_close_share(stn_context *context, stn_share *share, stn_scalar *scalars);

#endif
