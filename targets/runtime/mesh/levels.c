// The fronts of a sweep: its level sets. Of two related elements the lower comes first, whichever
// reads the other, so one order serves a sweep in either direction.
#include "targets/runtime/mesh/mesh.h"

static void stn_follow(const stn_rows *arc, int64_t element, int32_t *levels) {
    for (int64_t entry = stn_row_start(arc, element), end = stn_row_start(arc, element + 1);
         entry < end; entry++)
        if (arc->index[entry] >= 0 && arc->index[entry] < element)
            levels[element] = (int32_t)stn_max(levels[element], levels[arc->index[entry]] + 1);
}

void stn_inspect_levels(const stn_inspector *inspector, const stn_request *request,
                        stn_field *table) {
    (void)request;
    int64_t count = stn_set_size(inspector, 0);
    int32_t *levels = (int32_t *)stn_make_table(inspector, table, STN_I32, count, 0);
    stn_graph graph;
    stn_make_graph(inspector, &graph);
    for (int64_t element = 0; inspector->context->status == STN_OK && element < count; element++)
        for (const stn_rows *arc = graph.arcs; arc < graph.arcs + graph.arc_count; arc++)
            if (arc->from == 0 && arc->to == 0)
                stn_follow(arc, element, levels);
    stn_free_graph(&graph);
}

void stn_inspect_fronts(const stn_inspector *inspector, const stn_request *request,
                        stn_field *table) {
    (void)request;
    int64_t count = stn_set_size(inspector, 0);
    const int32_t *fronts = (const int32_t *)stn_items(inspector, STN_LEVELS, 0, 0);
    int64_t last = -1;
    for (int64_t element = 0; fronts && element < count; element++)
        last = stn_max(last, fronts[element]);
    int32_t *starts = (int32_t *)stn_make_table(inspector, table, STN_I32, last + 2, 0);
    if (!fronts || !starts)
        return;
    for (int64_t element = 0; element < count; element++)
        starts[fronts[element] + 1]++;
    for (int64_t front = 0; front <= last; front++)
        starts[front + 1] += starts[front];
}

int stn_find_fronts(stn_inspector inspector, bool is_reverse, stn_fronts *fronts) {
    const stn_field *starts = stn_table(&inspector, (stn_request){STN_FRONTS, 0, 0, 0, NULL});
    *fronts = (stn_fronts){starts ? (const int32_t *)starts->data : NULL,
                           starts ? starts->shape[0] - 1 : 0, is_reverse};
    return inspector.context->status;
}

stn_front_run stn_next_run(const stn_fronts *fronts, int64_t *next, int64_t last, int64_t wide) {
    int64_t first = *next;
    bool is_wide = stn_front_width(fronts, (*next)++) >= wide;
    while (!is_wide && *next < last && stn_front_width(fronts, *next) < wide)
        ++*next;
    stn_size_range elements = stn_front_elements(fronts, first, *next);
    return (stn_front_run){elements.low, elements.high, *next == first + 1};
}
