// A subset of a grid as stretches, in which each neighbour lies a constant number of positions
// away.
#include "targets/runtime/mesh/mesh.h"

#include <string.h>

enum { STN_MAX_STRETCH_WIDTH = 1 + STN_MAX_RANK + STN_MAX_LOOKUPS };

typedef struct {
    const stn_space *space;
    const int64_t *shape;
    int rank;
    const stn_request *request;
} stn_subset;

// Returns -1 beyond an end that has no rule.
static int64_t stn_fold_index(stn_fold fold, int64_t index, int64_t extent) {
    if (index >= 0 && index < extent)
        return index;
    switch (fold) {
    case STN_FOLD_PERIODIC: return stn_periodic(index, extent);
    case STN_FOLD_CLAMP: return stn_clamp(index, extent);
    case STN_FOLD_MIRROR: return stn_mirror(index, extent);
    case STN_FOLD_SYMMETRIC: return stn_symmetric(index, extent);
    default: return -1;
    }
}

// One lookup along one row. Its column mostly rises, so it goes on from where it was.
typedef struct {
    int64_t row, next;
} stn_follower;

static stn_follower stn_start_following(const stn_subset *subset, const stn_lookup *lookup,
                                        const int64_t *point) {
    int64_t row = 0;
    for (int axis = 0; row >= 0 && axis < subset->rank - 1; axis++) {
        int64_t index = stn_fold_index(lookup->fold[axis], point[axis] + lookup->offset[axis],
                                       subset->shape[axis]);
        row = index < 0 ? -1 : row * subset->shape[axis] + index;
    }
    return (stn_follower){row, row < 0 ? 0 : subset->space->start[row]};
}

static int64_t stn_follow_lookup(const stn_subset *subset, const stn_lookup *lookup,
                                 stn_follower *follower, int64_t own) {
    const stn_space *space = subset->space;
    int last = subset->rank - 1;
    int64_t column =
        stn_fold_index(lookup->fold[last], own + lookup->offset[last], subset->shape[last]);
    if (follower->row < 0 || column < 0)
        return -1;
    if (column != own + lookup->offset[last])
        return stn_find(space, follower->row, column);
    int64_t end = space->start[follower->row + 1];
    while (follower->next < end && space->column[follower->next] < column)
        follower->next++;
    return follower->next < end && space->column[follower->next] == column ? follower->next : -1;
}

// Returns the number of stretches so far. It writes them if there is a table.
static int64_t stn_cut_row(const stn_subset *subset, int64_t row, int64_t count, int64_t *table) {
    const stn_request *request = subset->request;
    int width = 1 + subset->rank + request->lookup_count;
    int64_t entry[STN_MAX_STRETCH_WIDTH] = {0};
    int64_t *point = entry + 1;
    int64_t *found = point + subset->rank;
    for (int64_t axis = subset->rank - 2, rest = row; axis >= 0; rest /= subset->shape[axis--])
        point[axis] = rest % subset->shape[axis];
    stn_follower followers[STN_MAX_LOOKUPS];
    for (int i = 0; i < request->lookup_count; i++)
        followers[i] = stn_start_following(subset, &request->lookups[i], point);
    for (int64_t position = subset->space->start[row]; position < subset->space->start[row + 1];
         position++) {
        int64_t column = subset->space->column[position];
        bool continues =
            position > subset->space->start[row] && column == point[subset->rank - 1] + 1;
        entry[0] = position;
        point[subset->rank - 1] = column;
        for (int i = 0; i < request->lookup_count; i++) {
            int64_t expected = found[i] < 0 ? -1 : found[i] + 1;
            found[i] = stn_follow_lookup(subset, &request->lookups[i], &followers[i], column);
            continues &= found[i] == expected;
        }
        if (!continues && table)
            memcpy(table + count * width, entry, (size_t)width * sizeof *entry);
        count += !continues;
    }
    return count;
}

static int64_t stn_cut_subset(const stn_subset *subset, int64_t *table) {
    int64_t count = 0;
    for (int64_t row = 0; subset->space->start[row] < subset->space->count; row++)
        if (subset->space->start[row + 1] > subset->space->start[row])
            count = stn_cut_row(subset, row, count, table);
    return count;
}

// A last row holds the end of the last stretch.
void stn_inspect_stretches(const stn_inspector *inspector, const stn_request *request,
                           stn_field *table) {
    const stn_relation *about = &inspector->mesh->relations[request->subject];
    const stn_subset subset = {&stn_spaces(inspector->context)[about->space],
                               stn_space_shape(inspector->context, about->space), about->rank,
                               request};
    int64_t count = stn_cut_subset(&subset, NULL);
    int64_t width = 1 + subset.rank + request->lookup_count;
    int64_t *stretches = (int64_t *)stn_make_table(inspector, table, STN_I64, count + 1, width);
    if (!stretches)
        return;
    stn_cut_subset(&subset, stretches);
    stretches[count * width] = subset.space->count;
}
