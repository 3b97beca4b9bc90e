// Gives each element of a set an owner. One set is cut as a graph, and the rest follow it through
// the maps. A set keeps its owners as long as it keeps its size, whatever is bound later.
#include "targets/runtime/ranks/ranks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int stn_set_dimension(const stn_ranks *ranks, int size) {
    for (int d = 0; d < ranks->tables->dimension_count; d++)
        if (ranks->tables->dimensions[d].kind == STN_OF_SET &&
            ranks->tables->dimensions[d].subject == size)
            return d;
    return -1;
}

static int stn_dimension_of_extent(const stn_ranks *ranks, const stn_extent *extent) {
    return extent->kind == STN_EXTENT_SIZE ? stn_set_dimension(ranks, (int)extent->value) : -1;
}

bool stn_links_of(const stn_context *context, int space, stn_links *links) {
    const stn_space_info *info = &context->module->spaces[space];
    const stn_binding *binding = &context->bindings[space];
    bool is_map = info->kind == STN_SPACE_MAP;
    if (!binding->is_bound || (!is_map && info->rank != 2))
        return false;
    int64_t rows = binding->shape[0];
    *links =
        (stn_links){stn_dimension_of_extent(context->ranks, info->extents[0]),
                    is_map ? stn_set_dimension(context->ranks, info->target)
                           : stn_dimension_of_extent(context->ranks, info->extents[1]),
                    rows,
                    rows > 0 ? binding->space.count / rows : 0,
                    binding->space.start,
                    is_map ? (const int64_t *)binding->space.values.data : binding->space.column,
                    -1,
                    false};
    const stn_distribution *tables = context->ranks->tables;
    for (int d = 0; d < tables->dimension_count; d++) {
        if (tables->dimensions[d].kind == STN_OF_POINTS && tables->dimensions[d].subject == space) {
            links->points = d;
            links->has_columns = tables->dimensions[d].has_columns;
        }
    }
    return links->from >= 0;
}

// The links between a set and one that has owners, or false. A space that the present kernel does
// not use may have been bound for other sizes.
static bool stn_links_to_owners(const stn_context *context, int space, int dimension, int64_t size,
                                stn_links *links) {
    if (!stn_links_of(context, space, links) || links->to < 0 || links->from == links->to)
        return false;
    const stn_local_set *sets = context->ranks->sets;
    if (links->from == dimension)
        return links->rows == size && sets[links->to].size >= 0;
    return links->to == dimension && sets[links->from].size == links->rows;
}

// Returns whether the set is linked to any that has owners.
static bool stn_follow_links(const stn_context *context, int dimension, int64_t size, int *owner) {
    const stn_local_set *sets = context->ranks->sets;
    bool is_linked = false;
    stn_links links;
    for (int space = 0; space < context->module->space_count; space++) {
        if (!stn_links_to_owners(context, space, dimension, size, &links))
            continue;
        is_linked = true;
        const stn_local_set *leader = &sets[links.from == dimension ? links.to : links.from];
        for (int64_t row = 0; owner && row < links.rows; row++) {
            for (int64_t at = stn_first_link(&links, row); at < stn_first_link(&links, row + 1);
                 at++) {
                int64_t own = links.from == dimension ? row : links.entries[at];
                int64_t other = links.from == dimension ? links.entries[at] : row;
                if (own >= 0 && own < size && other >= 0 && other < leader->size && owner[own] < 0)
                    owner[own] = leader->owner[other];
            }
        }
    }
    return is_linked;
}

// What neither links nor the graph have placed goes by its number.
static int stn_choose_owners(stn_context *context, int dimension, int64_t size, int *owner) {
    int64_t share = size / context->ranks->grid.count + (size % context->ranks->grid.count > 0);
    memset(owner, -1, (size_t)size * sizeof *owner);
    if (!stn_follow_links(context, dimension, size, owner))
        stn_cut_graph(context, dimension, size, owner);
    for (int64_t element = 0; element < size; element++)
        owner[element] = owner[element] < 0 ? (int)(element / share) : owner[element];
    return context->status;
}

static int stn_partition_set(stn_context *context, int dimension, int64_t size) {
    stn_ranks *ranks = context->ranks;
    int *owner = STN_NEW_TABLE(context, size, int);
    if (owner && ranks->rank == 0)
        stn_choose_owners(context, dimension, size, owner);
    if (stn_agree(context, stn_hash(dimension, size), NULL, 0) ||
        stn_merge_bytes(context, owner, size * (int64_t)sizeof *owner)) {
        free(owner);
        return context->status;
    }
    ranks->sets[dimension].owner = owner;
    ranks->sets[dimension].size = size;
    ranks->binds = -1;
    return STN_OK;
}

// A set that can follow another comes first, and else the one that most entries point to.
static int64_t stn_set_precedence(const stn_context *context, int dimension, int64_t size) {
    int64_t entries = 0;
    stn_links links;
    for (int space = 0; space < context->module->space_count; space++)
        if (stn_links_of(context, space, &links) && links.to == dimension)
            entries += stn_first_link(&links, links.rows);
    return stn_follow_links(context, dimension, size, NULL) ? INT64_MAX : entries;
}

// The index among the kernel's sizes of the next set to partition, or -1.
static int stn_next_set(const stn_context *context, const stn_kernel_info *kernel) {
    int best = -1;
    int64_t best_precedence = -1;
    for (int i = 0; i < kernel->size_count; i++) {
        int dimension = stn_set_dimension(context->ranks, kernel->sizes[i]);
        if (dimension < 0 || context->ranks->sets[dimension].size >= 0)
            continue;
        int64_t precedence =
            stn_set_precedence(context, dimension, context->sizes[kernel->sizes[i]]);
        best = precedence > best_precedence ? i : best;
        best_precedence = stn_max(best_precedence, precedence);
    }
    return best;
}

int stn_partition_sets(stn_context *context, const stn_kernel_info *kernel) {
    stn_ranks *ranks = context->ranks;
    for (const int *size = kernel->sizes; size < kernel->sizes + kernel->size_count; size++) {
        int dimension = stn_set_dimension(ranks, *size);
        stn_local_set *set = dimension < 0 ? NULL : &ranks->sets[dimension];
        if (!set || set->size == context->sizes[*size])
            continue;
        if (set->stated)
            return stn_fail(context, STN_ERROR_ARGUMENT,
                            "'%s' has %" PRId64 " elements, but the ranks have stated %" PRId64,
                            context->module->sizes[*size].name, context->sizes[*size], set->size);
        free(set->owner);
        set->owner = NULL;
        set->size = -1;
    }
    for (int i; (i = stn_next_set(context, kernel)) >= 0;)
        if (stn_partition_set(context, stn_set_dimension(ranks, kernel->sizes[i]),
                              context->sizes[kernel->sizes[i]]))
            return context->status;
    return STN_OK;
}
