// Cuts a set with METIS, if the library is built with STN_METIS.
#include "targets/runtime/ranks/ranks.h"

#ifdef STN_METIS
#include <metis.h>
#include <stdlib.h>

// METIS needs this many elements in each part to do better than their numbers.
enum { STN_LEAST_PART = 8 };

typedef struct {
    int64_t size, ends;
    idx_t *start, *neighbours; // `neighbours` is NULL while the edges are counted
} stn_cut_graph_tables;

static void stn_add_edge(stn_cut_graph_tables *graph, int64_t a, int64_t b) {
    if (a == b || a < 0 || b < 0 || a >= graph->size || b >= graph->size)
        return;
    if (graph->neighbours) {
        graph->neighbours[--graph->start[a]] = (idx_t)b;
        graph->neighbours[--graph->start[b]] = (idx_t)a;
    } else if ((graph->ends += 2) <= IDX_MAX) {
        graph->start[a]++;
        graph->start[b]++;
    }
}

// A row of the set itself is linked to its entries, and another set's row links its entries.
static void stn_add_edges(const stn_context *context, int dimension, stn_cut_graph_tables *graph) {
    stn_links links;
    for (int space = 0; space < context->module->space_count; space++) {
        if (!stn_links_of(context, space, &links) || links.to != dimension)
            continue;
        for (int64_t row = 0; row < links.rows; row++) {
            int64_t first = stn_first_link(&links, row), end = stn_first_link(&links, row + 1);
            for (int64_t at = first; at < end; at++)
                stn_add_edge(graph,
                             links.from == dimension ? row
                                                     : links.entries[at > first ? at - 1 : end - 1],
                             links.entries[at]);
        }
    }
}

// `seen` starts as zeros.
static void stn_drop_repeated_edges(stn_cut_graph_tables *graph, idx_t *seen) {
    idx_t kept = 0;
    for (idx_t vertex = 0; vertex < graph->size; vertex++) {
        idx_t first = graph->start[vertex];
        graph->start[vertex] = kept;
        for (idx_t at = first; at < graph->start[vertex + 1]; at++) {
            idx_t neighbour = graph->neighbours[at];
            if (seen[neighbour] != vertex + 1)
                graph->neighbours[kept++] = neighbour;
            seen[neighbour] = vertex + 1;
        }
    }
    graph->start[graph->size] = kept;
}

static void stn_run_metis(stn_context *context, stn_cut_graph_tables *graph, idx_t *parts,
                          int *owner) {
    idx_t vertices = (idx_t)graph->size, constraints = 1, count = context->ranks->grid.count;
    idx_t cut = 0;
    stn_drop_repeated_edges(graph, parts);
    if (METIS_PartGraphKway(&vertices, &constraints, graph->start, graph->neighbours, NULL, NULL,
                            NULL, &count, NULL, NULL, NULL, &cut, parts) != METIS_OK) {
        stn_fail(context, STN_ERROR_MEMORY, "METIS could not partition the mesh");
        return;
    }
    for (int64_t element = 0; element < graph->size; element++)
        owner[element] = (int)parts[element];
}

int stn_cut_graph(stn_context *context, int dimension, int64_t size, int *owner) {
    int count = context->ranks->grid.count;
    if (count == 1 || size < (int64_t)STN_LEAST_PART * count || size >= IDX_MAX)
        return STN_OK;
    stn_cut_graph_tables graph = {size, 0, STN_NEW_TABLE(context, size, idx_t), NULL};
    idx_t *parts = STN_NEW_TABLE(context, size, idx_t);
    if (graph.start && parts)
        stn_add_edges(context, dimension, &graph);
    if (graph.ends > 0 && graph.ends <= IDX_MAX &&
        (graph.neighbours = STN_NEW_TABLE(context, graph.ends, idx_t))) {
        for (int64_t vertex = 0; vertex < size; vertex++)
            graph.start[vertex + 1] += graph.start[vertex];
        stn_add_edges(context, dimension, &graph);
        stn_run_metis(context, &graph, parts, owner);
    }
    free(graph.start);
    free(graph.neighbours);
    free(parts);
    return context->status;
}

#else

// NOLINTNEXTLINE(readability-non-const-parameter)
int stn_cut_graph(stn_context *context, int dimension, int64_t size, int *owner) {
    (void)context, (void)dimension, (void)size, (void)owner;
    return STN_OK;
}

#endif
