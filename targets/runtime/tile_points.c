// The points of sources and receivers, sorted by plane so that a tile meets them as it streams.
#include "targets/runtime/host.h"
#include "targets/runtime/walker.h"

#include <stdlib.h>

// Points in one plane stay in the program's order, which is then the order of their sums.
static int stn_compare_points(const void *left, const void *right) {
    const stn_point *a = left;
    const stn_point *b = right;
    int64_t difference = a->at[STN_PLANE] != b->at[STN_PLANE] ? a->at[STN_PLANE] - b->at[STN_PLANE]
                                                              : a->number - b->number;
    return (difference > 0) - (difference < 0);
}

int stn_locate_points(stn_context *context, const stn_chain *chain) {
    int64_t bytes = 0;
    for (const stn_group *group = chain->groups; group < chain->groups + chain->group_count;
         group++)
        bytes += group->probe
                     ? stn_min(group->probe->count, INT64_C(1) << 50) * (int64_t)sizeof(stn_point)
                     : 0;
    stn_point *points = bytes > 0 ? stn_private(context, 0, STN_SLOT_POINTS, bytes) : NULL;
    if (!points)
        return bytes > 0 ? STN_ERROR_MEMORY : STN_OK;
    for (const stn_group *group = chain->groups; group < chain->groups + chain->group_count;
         group++) {
        stn_probe *probe = group->probe;
        for (int64_t number = 0; probe && number < probe->count; number++) {
            points[number] = (stn_point){{0, 0, 0}, number};
            int status = probe->locate(context, chain->captured, number, points[number].at);
            if (status != STN_OK)
                return status;
        }
        if (probe) {
            qsort(points, (size_t)probe->count, sizeof *points, stn_compare_points);
            probe->points = points;
            points += probe->count;
        }
    }
    return STN_OK;
}

void stn_visit_walls(const stn_chain *chain, int64_t step) {
    char nothing[8] __attribute__((aligned(8))) = {0};
    for (const stn_group *group = chain->groups; group < chain->groups + chain->group_count;
         group++)
        for (int64_t number = 0; group->probe && number < group->probe->count; number++)

            group->probe->visit(chain->captured, number, step, nothing);
}

void stn_visit_points(const stn_chain *chain, const stn_probe *probe, const stn_view *view,
                      int bytes, const stn_box *box, int64_t step) {
    int64_t first = 0;
    for (int64_t end = probe->count; first < end;) {
        int64_t middle = first + (end - first) / 2;
        if (probe->points[middle].at[STN_PLANE] < box->from[STN_PLANE])
            first = middle + 1;
        else
            end = middle;
    }
    for (; first < probe->count && probe->points[first].at[STN_PLANE] < box->to[STN_PLANE];
         first++) {
        const int64_t *at = probe->points[first].at;
        if (at[STN_ROW] >= box->from[STN_ROW] && at[STN_ROW] < box->to[STN_ROW] &&
            at[STN_LANE] >= box->from[STN_LANE] && at[STN_LANE] < box->to[STN_LANE])
            probe->visit(chain->captured, probe->points[first].number, step,
                         stn_address(view, at[STN_PLANE], at[STN_ROW], at[STN_LANE], bytes));
    }
}
