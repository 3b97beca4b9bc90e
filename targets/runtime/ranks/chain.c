// A chain on ranks. The tiles cover this rank's block and step it in place. Before each block of
// steps one exchange fetches all that they need beyond it, and tiles load that from the messages.
#include "targets/runtime/ranks/ranks.h"
#include "targets/runtime/ranks/tiles.h"

#include <string.h>

// Lists the received pieces for the walker.
static int stn_list_halos(stn_walk *walk, const stn_share *share) {
    stn_ranks *ranks = walk->context->ranks;
    const stn_chain *chain = walk->plan.chain;
    int64_t count = stn_piece_count(&ranks->pieces);
    stn_remote *remotes =
        (stn_remote *)stn_resize(walk->context, &ranks->halos, count * (int64_t)sizeof(stn_remote));
    char *next = stn_inbox(ranks);
    for (int64_t i = 0; remotes && i < count; i++) {
        const stn_piece *piece = (const stn_piece *)ranks->pieces.data + i;
        stn_port port = chain->ports[piece->operand];
        stn_region box = stn_shifted_box(piece);
        stn_field packed = stn_take_piece(ranks, share, piece, &next);
        stn_field global = stn_box_of(packed, &box, &(stn_region){0});
        port.field = &global;
        remotes[i] = (stn_remote){(int)piece->operand, stn_chain_box(chain, global.rank, &box),
                                  stn_field_view(chain, &port)};
    }
    walk->remotes = remotes;
    walk->remote_count = (int)count;
    return remotes ? STN_OK : STN_ERROR_MEMORY;
}

static int stn_exchange_for_block(stn_walk *walk, const stn_share *share, int depth) {
    stn_ranks *ranks = walk->context->ranks;
    ranks->pieces.bytes = 0;
    if ((stn_has_tiles(&walk->plan) &&
         stn_add_block_pieces(walk->context, &ranks->grid, &walk->plan, share->operands,
                              &ranks->pieces)) ||
        stn_start_exchange(walk->context, share, depth))
        return walk->context->status;
    return stn_list_halos(walk, share);
}

// Tiles that need no piece run while the messages are on their way.
static int stn_run_block_of_rank(stn_walk *walk, stn_scalar *totals) {
    int64_t evaluations = stn_run_tiles(walk, STN_LOCAL_TILES);
    if (stn_await_messages(walk->context))
        return walk->context->status;
    stn_finish_block(walk, evaluations + stn_run_tiles(walk, STN_REMOTE_TILES), totals);
    return STN_OK;
}

// All ranks exchange together, so they take the least depth that any has chosen.
static int stn_agree_on_tiling(stn_walk *walk, const stn_share *share, int64_t steps) {
    bool has_tiles = stn_has_tiles(&walk->plan);
    if (has_tiles && stn_choose_tiling(walk->context, &walk->plan, steps, &walk->tiling))
        return STN_ERROR_MEMORY;
    stn_term depth = {{has_tiles ? walk->tiling.depth : INT32_MAX}, STN_LEAST, false};
    int status = steps > 1 ? stn_agree(walk->context, share->site, &depth, 1) : STN_OK;
    walk->tiling.depth = (int)depth.value.i;
    return status;
}

static int stn_walk_block(stn_walk *walk, const stn_share *share, int64_t steps,
                          stn_scalar *totals) {
    stn_context *context = walk->context;
    const stn_chain *chain = walk->plan.chain;
    bool has_tiles = stn_has_tiles(&walk->plan);
    if (stn_locate_points(context, chain) || stn_agree_on_tiling(walk, share, steps))
        return context->status;
    while (walk->first_step < steps) {
        int depth = (int)stn_min(walk->tiling.depth, steps - walk->first_step);
        bool is_new = walk->first_step == 0 || depth != walk->plan.depth;
        if ((has_tiles && is_new && stn_prepare_block(walk, depth)) ||
            stn_exchange_for_block(walk, share, depth))
            return context->status;
        stn_advance_clocks(chain, depth);
        if (has_tiles ? stn_run_block_of_rank(walk, totals) : stn_await_messages(context))
            return context->status;
        walk->first_step += depth;
        if (chain->reports_progress && stn_progress(context, walk->first_step, steps))
            return context->status;
    }
    return STN_OK;
}

static bool stn_is_cut(const stn_rank_grid *grid, const stn_share *share) {
    for (int i = 0; i < share->stretch_count; i++)
        if (grid->divisions[share->stretches[i].axis.dimension].parts > 1)
            return true;
    return false;
}

int stn_run_chain_of_rank(stn_context *context, const stn_share *share, const stn_chain *chain,
                          int64_t steps, stn_scalar *totals) {
    const stn_rank_grid *grid = &context->ranks->grid;
    if (context->schedule.own_cache_bytes == 0) {
        int64_t share_of_cache = stn_shared_cache_bytes(context) / context->ranks->on_node;
        context->schedule.shared_cache_bytes = share_of_cache;
    }
    stn_chain own = *chain;
    stn_walk walk = {.context = context, .plan = {.chain = &own}};
    stn_find_margins(&walk);
    // Ranks that poll one another between blocks of steps must take the same blocks, cut or not.
    bool is_alone = !stn_is_cut(grid, share) && (grid->count == 1 || !chain->reports_progress);
    if (steps <= 0 || !stn_has_tiles(&walk.plan) || is_alone)
        return stn_run_chain(context, chain, steps, totals);
    stn_box held[chain->port_count];
    stn_group groups[chain->group_count];
    stn_box counted = stn_cover_blocks(context, grid, share->operands, held, &walk.plan);
    memcpy(groups, chain->groups, sizeof groups);
    for (stn_group *group = groups; group < groups + chain->group_count; group++)
        if (group->write_count == 0 && !group->probe)
            group->box = stn_common_box(group->box, &counted);
    own.groups = groups;
    return stn_walk_block(&walk, share, steps, totals);
}
