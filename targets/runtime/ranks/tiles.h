// What a chain's tiles cover and need on one rank. The share's first operands are the ports'.
#ifndef STN_RANKS_TILES_H
#define STN_RANKS_TILES_H

#include "targets/runtime/ranks/share.h"
#include "targets/runtime/walker.h"

// tiles.c, which calls no MPI

// A region of a field with so many axes, along the chain's.
STN_INTERNAL stn_box stn_chain_box(const stn_chain *chain, int rank, const stn_region *region);
// Narrows the plan from the whole grid to the blocks that this rank stores, and fills `held` by
// port. Returns the box in which this rank, and no other, counts for a reduction.
STN_INTERNAL stn_box stn_cover_blocks(const stn_context *context, const stn_rank_grid *grid,
                                      const stn_operand *operands, stn_box *held, stn_plan *plan);
// Adds the pieces that the plan's loads need.
STN_INTERNAL int stn_add_block_pieces(stn_context *context, const stn_rank_grid *grid,
                                      const stn_plan *plan, const stn_operand *operands,
                                      stn_room *pieces);

// chain.c

STN_INTERNAL int stn_run_chain_of_rank(stn_context *context, const stn_share *share,
                                       const stn_chain *chain, int64_t steps, stn_scalar *totals);

#endif
