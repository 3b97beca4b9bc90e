// The fronts of a sweep. Of two related elements the lower comes first, whichever reads the other,
// so one order serves a sweep in either direction.
//
// Level sets alone would each wander through the whole mesh. So the breadth-first order is cut into
// bands, an element joins the latest band of those that it follows, and levels count within a band.
#include "targets/runtime/mesh/mesh.h"

#include <stdlib.h>

enum { STN_BAND_ELEMENTS = 1 << 15, STN_LEAST_BANDS = 4 };

typedef struct {
    int32_t band, level;
} stn_stage;

static int64_t stn_start_bands(const stn_field *visits, int64_t count, stn_stage *stages) {
    int64_t size = stn_min(STN_BAND_ELEMENTS, count / STN_LEAST_BANDS + 1);
    for (int64_t visit = 0, seen = 0; visit < visits->shape[0]; visit++) {
        int32_t node = ((const int32_t *)visits->data)[visit];
        if (node < count)
            stages[node].band = (int32_t)(seen++ / size);
    }
    return count / size + 1;
}

static void stn_follow(const stn_rows *arc, int64_t element, stn_stage *stages) {
    stn_stage own = stages[element];
    for (int64_t entry = stn_row_start(arc, element), end = stn_row_start(arc, element + 1);
         entry < end; entry++) {
        if (arc->index[entry] < 0 || arc->index[entry] >= element)
            continue;
        stn_stage before = stages[arc->index[entry]];
        if (before.band > own.band || (before.band == own.band && before.level >= own.level))
            own = (stn_stage){before.band, before.level + 1};
    }
    stages[element] = own;
}

// Each level of a band has an element, so there are no more fronts than elements.
static void stn_number_fronts(stn_context *context, const stn_stage *stages, int64_t count,
                              int64_t bands, int32_t *fronts) {
    int64_t *first = STN_NEW_TABLE(context, bands, int64_t);
    if (!first)
        return;
    for (int64_t element = 0; element < count; element++)
        first[stages[element].band + 1] =
            stn_max(first[stages[element].band + 1], stages[element].level + 1);
    for (int64_t band = 0; band < bands; band++)
        first[band + 1] += first[band];
    for (int64_t element = 0; element < count; element++)
        fronts[element] = (int32_t)(first[stages[element].band] + stages[element].level);
    free(first);
}

void stn_inspect_stages(const stn_inspector *inspector, const stn_request *request,
                        stn_field *table) {
    (void)request;
    stn_context *context = inspector->context;
    int64_t count = stn_set_size(inspector, 0);
    const stn_field *visits = stn_table(inspector, (stn_request){STN_VISITS, 0, 0, 0, NULL});
    stn_stage *stages = STN_NEW_TABLE(context, count, stn_stage);
    int32_t *fronts = stn_make_table(inspector, table, STN_I32, count, 0);
    stn_graph graph;
    stn_make_graph(inspector, &graph);
    if (context->status == STN_OK) {
        int64_t bands = stn_start_bands(visits, count, stages);
        for (int64_t element = 0; element < count; element++)
            for (const stn_rows *arc = graph.arcs; arc < graph.arcs + graph.arc_count; arc++)
                if (arc->from == 0 && arc->to == 0)
                    stn_follow(arc, element, stages);
        stn_number_fronts(context, stages, count, bands, fronts);
    }
    stn_free_graph(&graph);
    free(stages);
}

void stn_inspect_fronts(const stn_inspector *inspector, const stn_request *request,
                        stn_field *table) {
    (void)request;
    int64_t count = stn_set_size(inspector, 0);
    const int32_t *fronts = stn_items(inspector, STN_STAGES, 0, 0);
    int64_t last = -1;
    for (int64_t element = 0; fronts && element < count; element++)
        last = stn_max(last, fronts[element]);
    int32_t *starts = stn_make_table(inspector, table, STN_I32, last + 2, 0);
    if (!fronts || !starts)
        return;
    for (int64_t element = 0; element < count; element++)
        starts[fronts[element] + 1]++;
    for (int64_t front = 0; front <= last; front++)
        starts[front + 1] += starts[front];
}
