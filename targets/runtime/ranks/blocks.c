// The Cartesian decomposition.
#include "targets/runtime/ranks/blocks.h"

#include "lang/scalar_math.h"

enum {
    // Axes whose lengths differ by no more are cut at the same indices, as staggered fields want.
    STN_MAX_STAGGER = 8,
};

static int stn_largest_factor(int number) {
    int factor = 2;
    while (factor < number)
        if (number % factor == 0)
            number /= factor;
        else
            factor++;
    return number;
}

static double stn_cut_merit(const stn_rank_grid *grid, const stn_grid_axis *axis) {
    const stn_division *division = &grid->divisions[axis->dimension];
    return (double)axis->appeal * (double)(division->length + 1) / division->parts;
}

void stn_choose_grid(const stn_context *context, const stn_kernel_layout *layout,
                     int dimension_count, stn_rank_grid *grid) {
    const stn_grid_axis *axes = layout->axes;
    grid->rank_at = NULL;
    for (int d = 0; d < dimension_count; d++)
        grid->divisions[d] = (stn_division){1, 0, 0, 1, NULL};
    for (int a = 0; a < layout->axis_count; a++)
        grid->divisions[axes[a].dimension].length =
            axes[a].size < 0 ? axes[a].length : context->sizes[axes[a].size];
    for (int left = layout->axis_count > 0 ? grid->count : 1; left > 1;) {
        int best = 0, factor = stn_largest_factor(left);
        for (int a = 1; a < layout->axis_count; a++)
            best = stn_cut_merit(grid, &axes[a]) > stn_cut_merit(grid, &axes[best]) ? a : best;
        grid->divisions[axes[best].dimension].parts *= factor;
        left /= factor;
    }
    for (int a = layout->axis_count - 1, stride = 1; a >= 0; a--) {
        stn_division *division = &grid->divisions[axes[a].dimension];
        division->length = stn_max(division->length, division->parts);
        division->stride = stride;
        division->place = grid->number / stride % division->parts;
        stride *= division->parts;
    }
}

static int64_t stn_scale(int64_t value, int64_t times, int64_t over) {
    return (int64_t)(__extension__(__int128) value * times / over);
}

// A length far from the one that the cuts were made for, a coarser level's say, is cut in
// proportion.
static int64_t stn_cut_length(const stn_division *division, int64_t length, int part) {
    if (part == 0 || part == division->parts)
        return part == 0 ? 0 : length;
    int64_t cut =
        division->cuts ? division->cuts[part] : stn_scale(division->length, part, division->parts);
    bool is_alike = division->length == 0 || stn_abs(length - division->length) <= STN_MAX_STAGGER;
    return is_alike ? stn_min(cut, length) : stn_scale(cut, length, division->length);
}

int64_t stn_first_position(const stn_context *context, int space, int64_t index) {
    const stn_binding *binding = &context->bindings[space];
    for (int axis = 1; axis < context->module->spaces[space].rank - 1; axis++)
        index *= binding->shape[axis];
    return binding->space.start[index];
}

int64_t stn_cut_at(const stn_context *context, const stn_rank_grid *grid, const stn_axis *axis,
                   int part) {
    if (axis->dimension < 0)
        return part == 0 ? 0 : axis->extent;
    const stn_division *division = &grid->divisions[axis->dimension];
    if (axis->space < 0)
        return stn_cut_length(division, axis->extent, part);
    int64_t rows = context->bindings[axis->space].shape[0];
    return stn_first_position(context, axis->space, stn_cut_length(division, rows, part));
}

stn_interval stn_own_interval(const stn_context *context, const stn_rank_grid *grid,
                              const stn_axis *axis) {
    int place = axis->dimension < 0 ? 0 : grid->divisions[axis->dimension].place;
    return (stn_interval){stn_cut_at(context, grid, axis, place),
                          stn_cut_at(context, grid, axis, place + 1)};
}

stn_interval stn_open_interval(const stn_context *context, const stn_rank_grid *grid,
                               const stn_axis *axis) {
    const stn_division *division = &grid->divisions[axis->dimension];
    stn_interval own = stn_own_interval(context, grid, axis);
    return (stn_interval){division->place == 0 ? -STN_FAR : own.from,
                          division->place == division->parts - 1 ? STN_FAR : own.to};
}

int64_t stn_region_volume(const stn_region *region, int rank) {
    int64_t volume = 1;
    for (int axis = 0; axis < rank; axis++)
        volume *= stn_max(0, region->along[axis].to - region->along[axis].from);
    return volume;
}

stn_region stn_common_region(stn_region a, const stn_region *b, int rank) {
    for (int axis = 0; axis < rank; axis++)
        a.along[axis] = (stn_interval){stn_max(a.along[axis].from, b->along[axis].from),
                                       stn_min(a.along[axis].to, b->along[axis].to)};
    return a;
}

stn_region stn_hull(stn_region a, const stn_region *b, int rank) {
    for (int axis = 0; axis < rank; axis++)
        a.along[axis] = (stn_interval){stn_min(a.along[axis].from, b->along[axis].from),
                                       stn_max(a.along[axis].to, b->along[axis].to)};
    return a;
}
