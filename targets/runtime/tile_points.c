// The points of sources and receivers, sorted by place so that a tile meets them as it streams.
#include "targets/runtime/host.h"
#include "targets/runtime/walker.h"

#include <stdlib.h>

// Points at one place stay in the program's order, which is then the order of their sums.
static int stn_compare_points(const void *left, const void *right) {
    const stn_point *a = left;
    const stn_point *b = right;
    for (int axis = 0; axis < STN_AXES; axis++)
        if (a->at[axis] != b->at[axis])
            return a->at[axis] < b->at[axis] ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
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

// The first point from `first` on that is at this place or after it.
static int64_t stn_seek_point(const stn_probe *probe, int64_t first, int64_t plane, int64_t row,
                              int64_t lane) {
    const stn_point wanted = {{plane, row, lane}, -1};
    for (int64_t end = probe->count; first < end;) {
        int64_t middle = first + (end - first) / 2;
        if (stn_compare_points(&probe->points[middle], &wanted) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

void stn_visit_points(const stn_chain *chain, const stn_probe *probe, const stn_view *view,
                      int bytes, const stn_box *box, int64_t step) {
    const int64_t *from = box->from;
    int64_t next = stn_seek_point(probe, 0, from[STN_PLANE], from[STN_ROW], from[STN_LANE]);
    while (next < probe->count && probe->points[next].at[STN_PLANE] < box->to[STN_PLANE]) {
        const int64_t *at = probe->points[next].at;
        // The points of other tiles are skipped, not scanned.
        if (at[STN_ROW] >= box->to[STN_ROW])
            next = stn_seek_point(probe, next, at[STN_PLANE] + 1, from[STN_ROW], from[STN_LANE]);
        else if (at[STN_LANE] >= box->to[STN_LANE])
            next = stn_seek_point(probe, next, at[STN_PLANE], at[STN_ROW] + 1, from[STN_LANE]);
        else if (at[STN_ROW] < from[STN_ROW] || at[STN_LANE] < from[STN_LANE])
            next = stn_seek_point(probe, next, at[STN_PLANE], stn_max(at[STN_ROW], from[STN_ROW]),
                                  from[STN_LANE]);
        else
            probe->visit(chain->captured, probe->points[next++].number, step,
                         stn_address(view, at[STN_PLANE], at[STN_ROW], at[STN_LANE], bytes));
    }
}
