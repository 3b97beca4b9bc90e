// Ghost cells: the values that a layer's rules give beyond its ends.
#include "targets/runtime/host.h"
#include "targets/runtime/walker.h"

#include <string.h>

// Sets `size` bytes at the start of each of `rows` rows, in stores of `width` bytes.
#define STN_FILL_ROWS(width)                                                                       \
    for (int64_t j = 0; j < rows; j++, to += row_bytes) {                                          \
        for (int64_t at = 0; at + (width) < size; at += (width))                                   \
            memcpy(to + at, pattern, width);                                                       \
        memcpy(to + size - (width), pattern, width);                                               \
    }

static void stn_fill_rows(char *to, int64_t row_bytes, int64_t rows, int64_t size, uint64_t word) {
    const uint64_t pattern[4] = {word, word, word, word};
    if (size >= 32) {
        STN_FILL_ROWS(32)
    } else if (size >= 8) {
        STN_FILL_ROWS(8)
    } else if (size >= 4) {
        STN_FILL_ROWS(4)
    } else if (size >= 2) {
        STN_FILL_ROWS(2)
    } else {
        STN_FILL_ROWS(1)
    }
}

static void stn_fill_constant(const stn_view *ring, const stn_layer *layer, const stn_box *box,
                              stn_scalar value) {
    static const uint64_t repeat[] = {
        [1] = 0x0101010101010101U, [2] = 0x0001000100010001U, [4] = 0x0000000100000001U, [8] = 1};
    int bytes = stn_type_bytes(layer->type);
    uint64_t word = 0;
    stn_store(layer->type, &word, value);
    for (int64_t k = box->from[STN_PLANE]; k < box->to[STN_PLANE];) {
        stn_sheet sheet = stn_sheet_at(ring, box, k);
        stn_fill_rows(stn_address(ring, k, box->from[STN_ROW], box->from[STN_LANE], bytes),
                      sheet.step, sheet.rows, (box->to[STN_LANE] - box->from[STN_LANE]) * bytes,
                      word * repeat[bytes]);
        k += sheet.planes;
    }
}

static int64_t stn_reflect(stn_rule rule, int64_t index, int64_t extent) {
    if (rule == STN_CLAMP)
        return stn_clamp(index, extent);
    return rule == STN_MIRROR ? stn_mirror(index, extent) : stn_symmetric(index, extent);
}

static void stn_fill_copies(const stn_view *ring, const stn_layer *layer, const stn_box *region,
                            stn_box box, int axis, stn_rule rule) {
    int bytes = stn_type_bytes(layer->type);
    for (int64_t index = box.from[axis], end = box.to[axis]; index < end; index++) {
        // A source beyond the region is for a ghost cell that this tile does not read.
        int64_t source =
            stn_max(region->from[axis],
                    stn_min(stn_reflect(rule, index, layer->extent[axis]), region->to[axis] - 1));
        stn_view shifted = *ring;
        if (axis == STN_PLANE)
            shifted.first -= source - index;
        else
            shifted.origin += (source - index) * (axis == STN_ROW ? ring->row_bytes : bytes);
        box.from[axis] = index;
        box.to[axis] = index + 1;
        if (source != index)
            stn_copy_box(ring, &shifted, &box, bytes);
    }
}

static void stn_fill_ends(const stn_view *ring, const stn_layer *layer, const stn_box *region,
                          const stn_box *box, int axis) {
    for (int side = 0; side < 2; side++) {
        stn_rule rule = (stn_rule)layer->rules[axis][side];
        int64_t first = side ? layer->extent[axis] : -layer->ghost_width[axis];
        stn_box ghosts = *box;
        ghosts.from[axis] = stn_max(box->from[axis], first);
        ghosts.to[axis] = stn_min(box->to[axis], first + layer->ghost_width[axis]);
        if (stn_volume(&ghosts) == 0)
            continue;
        if (rule == STN_CONSTANT)
            stn_fill_constant(ring, layer, &ghosts, layer->fill[axis][side]);
        else if (rule >= STN_CLAMP && layer->extent[axis] > 0)
            stn_fill_copies(ring, layer, region, ghosts, axis, rule);
    }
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
