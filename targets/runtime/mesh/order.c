// Renumbering. One breadth-first search runs through all sets, so each element is numbered when it
// is first touched, and the sets' orders agree with one another.
#include "targets/runtime/mesh/mesh.h"

#include <stdlib.h>

enum {
    STN_NARROW_BAND = 64, // the user's order stays if related elements are this part of a set apart
    STN_SEARCH_AHEAD = 12, // nodes of the queue whose rows are being fetched
    STN_LENGTH_WINDOW = 256,
    STN_ENTRIES_PER_PAD = 16,
    STN_LONG_ROW = 63,
    STN_SAMPLED_ROWS = 4096,
};

// How far a row's farthest entry is from its own place, on average, as a part of the whole.
static double stn_mean_distance(const stn_inspector *inspector, const stn_rows *rows) {
    int64_t count = stn_set_size(inspector, rows->from);
    double targets = (double)stn_set_size(inspector, rows->to);
    double sum = 0;
    int samples = 0;
    for (int64_t row = 0; row < count; row += count / STN_SAMPLED_ROWS + 1, samples++) {
        double farthest = 0;
        for (int64_t entry = stn_row_start(rows, row); entry < stn_row_start(rows, row + 1);
             entry++)
            if (rows->index[entry] >= 0)
                farthest = fmax(farthest, fabs((double)rows->index[entry] / targets -
                                               (double)row / (double)count));
        sum += farthest;
    }
    return samples ? sum / samples : 0;
}

static bool stn_is_banded(const stn_inspector *inspector) {
    for (int relation = 0; relation < inspector->mesh->relation_count; relation++) {
        stn_rows rows = stn_rows_of(inspector, relation, false);
        if (stn_mean_distance(inspector, &rows) * (double)STN_NARROW_BAND > 1)
            return false;
    }
    return true;
}

typedef struct {
    const stn_graph *graph;
    int32_t *queue;
    int64_t end;
    uint64_t *seen; // a bit for each node, which keeps it in the cache
} stn_search_state;

// Without a branch, which would be as good as random. The queue has a spare place for that.
static inline void stn_discover(stn_search_state *search, int64_t node) {
    uint64_t *word = &search->seen[node >> 6];
    search->queue[search->end] = (int32_t)node;
    search->end += !(*word >> (node & 63) & 1);
    *word |= UINT64_C(1) << (node & 63);
}

static inline bool stn_has_row(const stn_graph *graph, const stn_rows *arc, int64_t node) {
    return node >= graph->first[arc->from] && node < graph->first[arc->from + 1];
}

static inline void stn_visit(stn_search_state *search, const stn_rows *arc, int64_t head) {
    const stn_graph *graph = search->graph;
    int64_t base = graph->first[arc->from];
    int64_t far = search->queue[stn_min(head + 2 * STN_SEARCH_AHEAD, search->end - 1)];
    int64_t near = search->queue[stn_min(head + STN_SEARCH_AHEAD, search->end - 1)];
    if (arc->start && stn_has_row(graph, arc, far))
        __builtin_prefetch(&arc->start[far - base]);
    if (stn_has_row(graph, arc, near)) {
        __builtin_prefetch(&arc->index[stn_row_start(arc, near - base)]);
        __builtin_prefetch(&arc->index[stn_row_start(arc, near - base + 1)]);
    }
    if (!stn_has_row(graph, arc, search->queue[head]))
        return;
    int64_t row = search->queue[head] - base;
    for (int64_t entry = stn_row_start(arc, row), end = stn_row_start(arc, row + 1); entry < end;
         entry++)
        if (arc->index[entry] >= 0)
            stn_discover(search, graph->first[arc->to] + arc->index[entry]);
}

// Each part of the graph starts from its last node in `seeds`, or else from its lowest.
static void stn_search_graph(stn_context *context, const stn_graph *graph, int64_t nodes,
                             const int32_t *seeds, int32_t *visits) {
    stn_search_state search = {graph, visits, 0, STN_NEW_TABLE(context, nodes / 64, uint64_t)};
    for (int64_t next = 0, head = 0; search.seen && search.end < nodes; next++) {
        stn_discover(&search, seeds ? seeds[nodes - 1 - next] : next);
        for (; head < search.end; head++)
            for (int arc = 0; arc < graph->arc_count; arc++)
                stn_visit(&search, &graph->arcs[arc], head);
    }
    free(search.seen);
}

// The first search finds the far end of each part, from where the second's levels are narrowest.
void stn_inspect_visits(const stn_inspector *inspector, const stn_request *request,
                        stn_field *table) {
    (void)request;
    stn_context *context = inspector->context;
    if (stn_is_banded(inspector)) {
        stn_make_table(inspector, table, STN_I32, 1, 0);
        return;
    }
    stn_graph graph;
    stn_make_graph(inspector, &graph);
    int64_t nodes = graph.first[inspector->mesh->set_count];
    int32_t *trial = STN_NEW_TABLE(context, nodes, int32_t);
    int32_t *visits = (int32_t *)stn_make_table(inspector, table, STN_I32, nodes + 1, 0);
    for (int round = 0; round < 2 && context->status == STN_OK; round++)
        stn_search_graph(context, &graph, nodes, round ? trial : NULL, round ? visits : trial);
    free(trial);
    stn_free_graph(&graph);
}

int stn_sort_by_key(stn_context *context, int32_t *items, int64_t count, const int32_t *keys,
                    int64_t range) {
    int32_t *places = STN_NEW_TABLE(context, range + count, int32_t);
    if (!places)
        return STN_ERROR_MEMORY;
    int32_t *old = places + range + 1;
    for (int64_t i = 0; i < count; i++)
        places[keys[old[i] = items[i]] + 1]++;
    for (int64_t key = 1; key < range; key++)
        places[key] += places[key - 1];
    for (int64_t i = 0; i < count; i++)
        items[places[keys[old[i]]]++] = old[i];
    free(places);
    return STN_OK;
}

// Rows of nearly one length are left in their order, in which their columns may be consecutive.
static bool stn_needs_padding(const uint8_t *lengths, int64_t count) {
    int64_t entries = 0, places = 0;
    for (int64_t first = 0; first < count; first += STN_SLICE_ROWS) {
        int64_t longest = 0, end = stn_min(first + STN_SLICE_ROWS, count);
        for (int64_t row = first; row < end; row++) {
            entries += lengths[row];
            longest = stn_max(longest, lengths[row]);
        }
        places += longest * (end - first);
    }
    return (places - entries) * STN_ENTRIES_PER_PAD > entries;
}

// Rows of one length share a slice without padding. Each window is small, so the elements stay near
// their neighbours; and it ends where `levels` change, if those are given.
static void stn_group_lengths(const stn_rows *rows, int32_t *order, int64_t count,
                              const int32_t *levels) {
    for (int64_t first = 0, end = 0; first < count; first = end) {
        int32_t held[STN_LENGTH_WINDOW];
        uint8_t length[STN_LENGTH_WINDOW];
        int places[STN_LONG_ROW + 2] = {0};
        for (; end < stn_min(count, first + STN_LENGTH_WINDOW) &&
               (!levels || levels[order[end]] == levels[order[first]]);
             end++) {
            int32_t row = held[end - first] = order[end];
            length[end - first] =
                (uint8_t)stn_min(rows->start[row + 1] - rows->start[row], STN_LONG_ROW);
            places[length[end - first] + 1]++;
        }
        if (!stn_needs_padding(length, end - first))
            continue;
        for (int key = 1; key <= STN_LONG_ROW; key++)
            places[key] += places[key - 1];
        for (int64_t i = 0; i < end - first; i++)
            order[first + places[length[i]]++] = held[i];
    }
}

static void stn_list_set(const stn_inspector *inspector, const stn_field *visits, int set,
                         int32_t *order) {
    stn_graph graph;
    stn_number_nodes(inspector, &graph);
    int64_t count = stn_set_size(inspector, set);
    for (int64_t element = 0; visits->shape[0] == 1 && element < count; element++)
        order[element] = (int32_t)element;
    for (int64_t visit = 0, listed = 0; visit < visits->shape[0] - 1; visit++) {
        int64_t element = ((const int32_t *)visits->data)[visit] - graph.first[set];
        order[listed] = (int32_t)element;
        listed += element >= 0 && element < count;
    }
}

void stn_inspect_order(const stn_inspector *inspector, const stn_request *request,
                       stn_field *table) {
    const stn_mesh *mesh = inspector->mesh;
    int set = request->subject;
    int64_t count = stn_set_size(inspector, set);
    const stn_field *visits = stn_table(inspector, (stn_request){STN_VISITS, 0, 0, 0, NULL});
    const int32_t *levels = mesh->numbering == STN_IN_STEP && set == 0
                                ? (const int32_t *)stn_items(inspector, STN_LEVELS, 0, 0)
                                : NULL;
    int32_t *order = (int32_t *)stn_make_table(inspector, table, STN_I32, count, 0);
    if (inspector->context->status)
        return;
    stn_list_set(inspector, visits, set, order);
    if (levels && stn_sort_by_key(inspector->context, order, count, levels, count))
        return;
    for (int relation = 0; relation < mesh->relation_count; relation++) {
        stn_rows rows = stn_rows_of(inspector, relation, false);
        if (rows.start && rows.from == set) {
            stn_group_lengths(&rows, order, count, levels);
            return;
        }
    }
}

void stn_inspect_rank(const stn_inspector *inspector, const stn_request *request,
                      stn_field *table) {
    int64_t count = stn_set_size(inspector, request->subject);
    const int32_t *order = (const int32_t *)stn_items(inspector, STN_ORDER, request->subject, 0);
    int32_t *rank = (int32_t *)stn_make_table(inspector, table, STN_I32, count, 0);
    for (int64_t element = 0; order && rank && element < count; element++)
        rank[order[element]] = (int32_t)element;
}
