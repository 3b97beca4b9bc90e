// The halo inspector. A rank's ghosts are the others' elements that its own reach through the maps
// and rows, in as many hops as the program takes.
#include "targets/runtime/ranks/ranks.h"

#include <stdlib.h>
#include <string.h>

void stn_forget_ghosts(stn_context *context) {
    stn_ranks *ranks = context->ranks;
    for (int d = 0; d < ranks->tables->dimension_count; d++) {
        stn_local_set *set = &ranks->sets[d];
        free(set->global);
        free(set->ghost_start);
        free(set->shown_start);
        free(set->shown);
        *set = (stn_local_set){.size = set->size, .owner = set->owner, .stated = set->stated};
    }
    for (int space = 0; space < context->module->space_count; space++)
        stn_free_local_space(&ranks->spaces[space]);
    ranks->binds = -1;
}

static void stn_hop(int32_t from, int32_t *to, int hop) {
    if (from == hop - 1 && *to < 0)
        *to = hop;
}

// Marks the elements that lie one hop beyond those that the hop before has reached.
static void stn_take_hop(const stn_context *context, int32_t *const *hops, int hop) {
    const stn_local_set *sets = context->ranks->sets;
    stn_links links;
    for (int space = 0; space < context->module->space_count; space++) {
        if (!stn_links_of(context, space, &links) || links.to < 0 ||
            sets[links.from].size != links.rows)
            continue;
        for (int64_t row = 0; row < links.rows; row++) {
            for (int64_t at = stn_first_link(&links, row); at < stn_first_link(&links, row + 1);
                 at++) {
                int64_t entry = links.entries[at];
                if (entry < 0 || entry >= sets[links.to].size)
                    continue;
                stn_hop(hops[links.from][row], &hops[links.to][entry], hop);
                if (links.has_columns)
                    stn_hop(hops[links.to][entry], &hops[links.from][row], hop);
            }
        }
    }
}

// Turns the hops to each element into its local number.
static int stn_number_locally(stn_context *context, stn_local_set *set, int32_t *local) {
    int ranks = context->ranks->grid.count;
    if (!(set->ghost_start = STN_NEW_TABLE(context, ranks + 1, int64_t)))
        return STN_ERROR_MEMORY;
    int64_t *next = set->ghost_start + 1;
    for (int64_t element = 0; element < set->size; element++) {
        set->count += local[element] == 0;
        set->ghosts += local[element] > 0;
        next[set->owner[element] + 1] += local[element] > 0;
    }
    if (set->count + set->ghosts > INT32_MAX)
        return stn_fail(context, STN_ERROR_MEMORY, "a rank cannot hold 2**31 elements of a set");
    if (!(set->global = STN_NEW_TABLE(context, set->count + set->ghosts, int64_t)))
        return STN_ERROR_MEMORY;
    for (int peer = 0; peer < ranks; peer++)
        next[peer + 1] += next[peer];
    for (int64_t element = 0, own = 0; element < set->size; element++)
        if (local[element] >= 0)
            set->global[local[element] ? set->count + next[set->owner[element]]++ : own++] =
                element;
    if (set->stated)
        memcpy(set->global, set->stated, (size_t)set->count * sizeof *set->global);
    for (int64_t i = 0; i < set->count + set->ghosts; i++)
        local[set->global[i]] = (int32_t)i;
    return STN_OK;
}

// Tells the owners which of their elements are ghosts here.
static int stn_introduce_ghosts(stn_context *context, stn_local_set *set, const int32_t *local) {
    stn_ranks *ranks = context->ranks;
    const int64_t word = sizeof(int64_t);
    for (int peer = 0; peer < ranks->grid.count; peer++)
        ranks->sent[peer] = (set->ghost_start[peer + 1] - set->ghost_start[peer]) * word;
    if (stn_send_lists(context, set->global + set->count) ||
        !(set->shown_start = STN_NEW_TABLE(context, ranks->grid.count, int64_t)) ||
        !(set->shown = STN_NEW_TABLE(context, ranks->inbox.bytes / word, int64_t)))
        return context->status;
    for (int peer = 0; peer < ranks->grid.count; peer++)
        set->shown_start[peer + 1] = set->shown_start[peer] + ranks->received[peer] / word;
    for (int64_t i = 0; i < ranks->inbox.bytes / word; i++)
        set->shown[i] = local[((const int64_t *)ranks->inbox.data)[i]];
    return STN_OK;
}

static int stn_inspect_halos(stn_context *context, int32_t **local) {
    stn_ranks *ranks = context->ranks;
    int dimensions = ranks->tables->dimension_count;
    for (int d = 0; d < dimensions; d++) {
        const stn_local_set *set = &ranks->sets[d];
        if (set->owner && !(local[d] = STN_NEW_TABLE(context, set->size, int32_t)))
            return STN_ERROR_MEMORY;
        for (int64_t element = 0; set->owner && element < set->size; element++)
            local[d][element] = set->owner[element] == ranks->rank ? 0 : -1;
    }
    for (int hop = 1; hop <= ranks->tables->halo_depth; hop++)
        stn_take_hop(context, local, hop);
    for (int d = 0; d < dimensions; d++)
        if (ranks->sets[d].owner && local[d] &&
            (stn_number_locally(context, &ranks->sets[d], local[d]) ||
             stn_introduce_ghosts(context, &ranks->sets[d], local[d])))
            return context->status;
    for (int space = 0; space < context->module->space_count; space++)
        if (stn_make_local_space(context, space, local))
            return context->status;
    return STN_OK;
}

int stn_find_ghosts(stn_context *context) {
    int dimensions = context->ranks->tables->dimension_count;
    int32_t **local = STN_NEW_TABLE(context, dimensions, int32_t *);
    stn_forget_ghosts(context);
    if (local)
        stn_inspect_halos(context, local);
    for (int d = 0; local && d < dimensions; d++)
        free(local[d]);
    free((void *)local);
    context->counts.inspections++;
    return context->status;
}
