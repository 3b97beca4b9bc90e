// Moving a tile's points between fields and rings, and filling ghost cells.
#include "targets/runtime/host.h"
#include "targets/runtime/walker.h"

#include <string.h>

// Frames and faces are a few elements wide, where a call of memcpy costs more than the copy.
static inline void stn_copy_bytes(char *to, const char *from, int64_t count) {
    if (count > 16) {
        memcpy(to, from, (size_t)count);
    } else if (count >= 8) {
        memcpy(to, from, 8);
        memcpy(to + count - 8, from + count - 8, 8);
    } else if (count >= 4) {
        memcpy(to, from, 4);
        memcpy(to + count - 4, from + count - 4, 4);
    } else if (count > 0) {
        to[0] = from[0], to[count / 2] = from[count / 2], to[count - 1] = from[count - 1];
    }
}

void stn_copy_box(const stn_view *to, const stn_view *from, const stn_box *box, int bytes) {
    int64_t first = box->from[STN_LANE];
    int64_t length = (box->to[STN_LANE] - first) * bytes;
    for (int64_t k = box->from[STN_PLANE]; length > 0 && k < box->to[STN_PLANE]; k++)
        for (int64_t j = box->from[STN_ROW]; j < box->to[STN_ROW]; j++)
            stn_copy_bytes(stn_address(to, k, j, first, bytes),
                           stn_address(from, k, j, first, bytes), length);
}

void stn_copy_around(const stn_view *to, const stn_view *from, stn_box box, const stn_box *hole,
                     int bytes) {
    for (int axis = 0; axis < STN_AXES; axis++) {
        int64_t low = stn_min(stn_max(hole->from[axis], box.from[axis]), box.to[axis]);
        int64_t high = stn_max(stn_min(hole->to[axis], box.to[axis]), low);
        stn_box slab = box;
        slab.to[axis] = low;
        stn_copy_box(to, from, &slab, bytes);
        slab.from[axis] = high;
        slab.to[axis] = box.to[axis];
        stn_copy_box(to, from, &slab, bytes);
        box.from[axis] = low;
        box.to[axis] = high;
    }
}

// The elements from..to of a row of `extent` elements that repeats.
static void stn_copy_periodic(char *to, const char *row, int64_t from, int64_t end, int64_t extent,
                              int bytes) {
    while (from < end) {
        int64_t first = stn_periodic(from, extent);
        int64_t count = stn_min(end - from, extent - first);
        stn_copy_bytes(to, row + first * bytes, count * bytes);
        to += count * bytes;
        from += count;
    }
}

void stn_load_box(const stn_view *ring, const stn_view *field, const stn_layer *layer,
                  const stn_box *box, const stn_box *owned, char **frame) {
    const int64_t *extent = layer->extent;
    int bytes = stn_type_bytes(layer->type);
    for (int64_t k = box->from[STN_PLANE]; k < box->to[STN_PLANE]; k++) {
        for (int64_t j = box->from[STN_ROW]; j < box->to[STN_ROW]; j++) {
            const char *row = stn_row(field, stn_periodic(k, extent[STN_PLANE]),
                                      stn_periodic(j, extent[STN_ROW]));
            // The row in three parts, of which the outer two belong to other tiles.
            int64_t cuts[4] = {box->from[STN_LANE], box->from[STN_LANE], box->to[STN_LANE],
                               box->to[STN_LANE]};
            if (*frame) {
                bool is_own = k >= owned->from[STN_PLANE] &&
                              k < stn_min(owned->to[STN_PLANE], extent[STN_PLANE]) &&
                              j >= owned->from[STN_ROW] &&
                              j < stn_min(owned->to[STN_ROW], extent[STN_ROW]);
                cuts[1] = is_own ? stn_min(owned->from[STN_LANE], cuts[3]) : cuts[3];
                cuts[2] = is_own ? stn_max(cuts[1], stn_min(owned->to[STN_LANE], extent[STN_LANE]))
                                 : cuts[3];
            }
            for (int part = 0; part < 3; part++) {
                char *to = ring        ? stn_address(ring, k, j, cuts[part], bytes)
                           : part == 1 ? NULL
                                       : *frame;
                int64_t length = (cuts[part + 1] - cuts[part]) * bytes;
                if (length > 0 && ring && part != 1)
                    stn_copy_bytes(to, *frame, length);
                else if (to)
                    stn_copy_periodic(to, row, cuts[part], cuts[part + 1], extent[STN_LANE], bytes);
                if (length > 0 && part != 1)
                    *frame += length;
            }
        }
    }
}

static int64_t stn_reflect(stn_rule rule, int64_t index, int64_t extent) {
    if (rule == STN_CLAMP)
        return stn_clamp(index, extent);
    return rule == STN_MIRROR ? stn_mirror(index, extent) : stn_symmetric(index, extent);
}

// Sets `count` elements that are `to_step` bytes apart from others that are `from_step` apart.
static void stn_copy_strided(char *to, int64_t to_step, const char *from, int64_t from_step,
                             int64_t count, int bytes) {
#define STN_STRIDED(size)                                                                          \
    for (int64_t i = 0; bytes == (size) && i < count; i++)                                         \
    memcpy(to + i * to_step, from + i * from_step, size)
    STN_STRIDED(1);
    STN_STRIDED(2);
    STN_STRIDED(4);
    STN_STRIDED(8);
#undef STN_STRIDED
}

// Fills the cells of `box` that lie at `index` along `axis`, which is outside the layer.
static void stn_fill_slab(const stn_view *ring, const stn_layer *layer, const stn_box *region,
                          stn_box box, int axis, int64_t index) {
    int bytes = stn_type_bytes(layer->type);
    int side = index >= 0;
    stn_rule rule = (stn_rule)layer->rules[axis][side];
    if (rule == STN_NO_RULE || rule == STN_PERIODIC ||
        (rule != STN_CONSTANT && layer->extent[axis] == 0))
        return;
    char fill[8];
    int64_t shift[STN_AXES] = {0};
    if (rule == STN_CONSTANT)
        stn_store(layer->type, fill, layer->fill[axis][side]);
    else // A source beyond the region is for a ghost cell that this tile does not read.
        shift[axis] =
            stn_max(region->from[axis],
                    stn_min(stn_reflect(rule, index, layer->extent[axis]), region->to[axis] - 1)) -
            index;
    box.from[axis] = index;
    box.to[axis] = index + 1;
    int64_t i = box.from[STN_LANE];
    int64_t rows = box.to[STN_ROW] - box.from[STN_ROW];
    // Along the lanes a slab is one column of each plane; otherwise it is made of rows.
    int64_t step = axis == STN_LANE ? ring->row_bytes : bytes;
    int64_t count = axis == STN_LANE ? rows : box.to[STN_LANE] - i;
    for (int64_t k = box.from[STN_PLANE]; k < box.to[STN_PLANE]; k++) {
        for (int64_t j = box.from[STN_ROW]; j < box.from[STN_ROW] + (axis == STN_LANE ? 1 : rows);
             j++) {
            const char *from = rule == STN_CONSTANT
                                   ? fill
                                   : stn_address(ring, k + shift[STN_PLANE], j + shift[STN_ROW],
                                                 i + shift[STN_LANE], bytes);
            stn_copy_strided(stn_address(ring, k, j, i, bytes), step, from,
                             rule == STN_CONSTANT ? 0 : step, count, bytes);
        }
    }
}

static void stn_fill_ends(const stn_view *ring, const stn_layer *layer, const stn_box *region,
                          const stn_box *box, int axis) {
    int64_t width = layer->ghost_width[axis];
    int64_t extent = layer->extent[axis];
    for (int64_t index = stn_max(box->from[axis], -width); index < stn_min(box->to[axis], 0);
         index++)
        stn_fill_slab(ring, layer, region, *box, axis, index);
    for (int64_t index = stn_max(box->from[axis], extent);
         index < stn_min(box->to[axis], extent + width); index++)
        stn_fill_slab(ring, layer, region, *box, axis, index);
}

// The axes are filled in order, each over the ghosts of those before, so in a corner the last wins.
static void stn_fill_planes(const stn_view *ring, const stn_layer *layer, const stn_box *region,
                            int64_t from, int64_t to) {
    stn_box box = *region;
    box.from[STN_PLANE] = stn_max(from, region->from[STN_PLANE]);
    box.to[STN_PLANE] = stn_min(to, region->to[STN_PLANE]);
    for (int axis = 0; axis < STN_AXES && box.from[STN_PLANE] < box.to[STN_PLANE]; axis++)
        if (box.from[axis] < 0 || box.to[axis] > layer->extent[axis])
            stn_fill_ends(ring, layer, region, &box, axis);
}

void stn_fill_ghosts(const stn_view *ring, const stn_layer *layer, const stn_box *region,
                     int64_t from, int64_t to) {
    if (layer->rules[STN_PLANE][0] < STN_CLAMP) {
        stn_fill_planes(ring, layer, region, from, to);
        return;
    }
    // Planes before the first are copies of later ones, and wait for the last of those.
    stn_fill_planes(ring, layer, region, stn_max(from, 0), to);
    int64_t due = stn_min(layer->ghost_width[STN_PLANE], layer->extent[STN_PLANE] - 1);
    if (from <= due && due < to)
        stn_fill_planes(ring, layer, region, -layer->ghost_width[STN_PLANE], 0);
}
