// The bound relations of a mesh as one undirected graph.
#include "targets/runtime/mesh/mesh.h"

#include <stdlib.h>

stn_rows stn_rows_of(const stn_inspector *inspector, int relation, bool is_transposed) {
    const stn_relation *about = &inspector->mesh->relations[relation];
    const stn_space *space = &stn_spaces(inspector->context)[about->space];
    if (is_transposed)
        return (stn_rows){about->to, about->from,       space->column_start,
                          0,         space->column_row, space->column_position};
    if (space->start)
        return (stn_rows){about->from, about->to, space->start, 0, space->column, NULL};
    return (stn_rows){
        about->from, about->to, NULL, space->values.stride[0], (const int64_t *)space->values.data,
        NULL};
}

void stn_number_nodes(const stn_inspector *inspector, stn_graph *graph) {
    *graph = (stn_graph){.arc_count = 0};
    for (int set = 0; set < inspector->mesh->set_count; set++)
        graph->first[set + 1] = graph->first[set] + stn_set_size(inspector, set);
}

// The starts and the indices share one allocation.
static int stn_add_inverse(const stn_inspector *inspector, stn_graph *graph, const stn_rows *map) {
    int64_t targets = stn_set_size(inspector, map->to);
    int64_t entries = stn_set_size(inspector, map->from) * map->width;
    int64_t *start = graph->owned[graph->arc_count] =
        STN_NEW_TABLE(inspector->context, targets + 2 + entries, int64_t);
    if (!start)
        return STN_ERROR_MEMORY;
    int64_t *index = start + targets + 2;
    for (int64_t entry = 0; entry < entries; entry++)
        start[map->index[entry] + 2] += map->index[entry] >= 0;
    for (int64_t target = 0; target < targets; target++)
        start[target + 2] += start[target + 1];
    for (int64_t row = 0, entry = 0; entry < entries; row++)
        for (int64_t end = entry + map->width; entry < end; entry++)
            if (map->index[entry] >= 0)
                index[start[map->index[entry] + 1]++] = row;
    graph->arcs[graph->arc_count++] = (stn_rows){map->to, map->from, start, 0, index, NULL};
    return STN_OK;
}

// The rows that name a column come in the order in which that column's own row must list them.
static bool stn_is_symmetric(const stn_inspector *inspector, const stn_rows *rows) {
    int64_t count = stn_set_size(inspector, rows->from);
    int32_t *met =
        rows->from == rows->to ? STN_NEW_TABLE(inspector->context, count, int32_t) : NULL;
    bool is_symmetric = met != NULL;
    for (int64_t row = 0; is_symmetric && row < count; row++) {
        for (int64_t entry = rows->start[row]; entry < rows->start[row + 1]; entry++) {
            int64_t column = rows->index[entry], mirror = rows->start[column] + met[column]++;
            is_symmetric &= mirror < rows->start[column + 1] && rows->index[mirror] == row;
        }
    }
    free(met);
    return is_symmetric;
}

int stn_make_graph(const stn_inspector *inspector, stn_graph *graph) {
    stn_number_nodes(inspector, graph);
    for (int relation = 0; relation < inspector->mesh->relation_count; relation++) {
        stn_rows rows = graph->arcs[graph->arc_count++] = stn_rows_of(inspector, relation, false);
        if (!rows.start) {
            if (stn_add_inverse(inspector, graph, &rows))
                return STN_ERROR_MEMORY;
            continue;
        }
        if (!stn_is_symmetric(inspector, &rows) &&
            !stn_index_columns(inspector->context, inspector->mesh->relations[relation].space))
            graph->arcs[graph->arc_count++] = stn_rows_of(inspector, relation, true);
    }
    return inspector->context->status;
}

void stn_free_graph(stn_graph *graph) {
    for (int arc = 0; arc < graph->arc_count; arc++)
        free(graph->owned[arc]);
}
