// Moving a tile's points between fields, frames and rings.
#include "targets/runtime/host.h"
#include "targets/runtime/walker.h"

#include <string.h>

// Rows of `size` bytes, in moves of `width` bytes of which the last may overlap the one before.
#define STN_MOVE_ROWS(width)                                                                       \
    for (int64_t j = 0; j < rows; j++, to += to_step, from += from_step) {                         \
        for (int64_t at = 0; at + (width) < size; at += (width))                                   \
            memcpy(to + at, from + at, width);                                                     \
        memcpy(to + size - (width), from + size - (width), width);                                 \
    }

// Frames, faces and the rows of small grids are so short that a call of memcpy would dominate.
static void stn_copy_rows(char *to, int64_t to_step, const char *from, int64_t from_step,
                          int64_t rows, int64_t size) {
    if (size > 512) {
        for (int64_t j = 0; j < rows; j++)
            memcpy(to + j * to_step, from + j * from_step, (size_t)size);
    } else if (size >= 64) {
        STN_MOVE_ROWS(64)
    } else if (size >= 8) {
        STN_MOVE_ROWS(8)
    } else if (size >= 4) {
        STN_MOVE_ROWS(4)
    } else if (size > 0) {
        STN_MOVE_ROWS(1)
    }
}

void stn_copy_box(const stn_view *to, const stn_view *from, const stn_box *box, int bytes) {
    int64_t j = box->from[STN_ROW];
    int64_t i = box->from[STN_LANE];
    for (int64_t k = box->from[STN_PLANE]; stn_volume(box) > 0 && k < box->to[STN_PLANE];) {
        stn_sheet a = stn_sheet_at(to, box, k);
        stn_sheet b = stn_sheet_at(from, box, k);
        stn_copy_rows(stn_address(to, k, j, i, bytes), a.step, stn_address(from, k, j, i, bytes),
                      b.step, stn_min(a.rows, b.rows), (box->to[STN_LANE] - i) * bytes);
        k += stn_min(a.planes, b.planes);
    }
}

// Cuts off what lies before `from` and from `to` on, along one axis.
static void stn_peel(stn_box *box, int axis, int64_t from, int64_t to, stn_box slabs[2]) {
    slabs[0] = slabs[1] = *box;
    box->from[axis] = slabs[0].to[axis] = stn_min(stn_max(from, box->from[axis]), box->to[axis]);
    box->to[axis] = slabs[1].from[axis] = stn_max(stn_min(to, box->to[axis]), box->from[axis]);
}

void stn_copy_around(const stn_view *to, const stn_view *from, stn_box box, const stn_box *hole,
                     int bytes) {
    for (int axis = 0; axis < STN_AXES; axis++) {
        stn_box slabs[2];
        stn_peel(&box, axis, hole->from[axis], hole->to[axis], slabs);
        stn_copy_box(to, from, &slabs[0], bytes);
        stn_copy_box(to, from, &slabs[1], bytes);
    }
}

// Copies from a field that repeats along every axis, from `axis` on one period at a time.
static void stn_copy_periodic(const stn_view *to, stn_view field, const stn_layer *layer,
                              stn_box box, int axis) {
    const int64_t *extent = layer->extent;
    while (axis < STN_AXES && box.from[axis] >= 0 && box.to[axis] <= extent[axis])
        axis++;
    int bytes = stn_type_bytes(layer->type);
    if (axis == STN_AXES) {
        stn_copy_box(to, &field, &box, bytes);
        return;
    }
    int64_t step = axis == STN_PLANE ? field.plane_bytes
                   : axis == STN_ROW ? field.row_bytes
                                     : bytes;
    for (int64_t end = box.to[axis]; box.from[axis] < end; box.from[axis] = box.to[axis]) {
        int64_t shift = box.from[axis] - stn_periodic(box.from[axis], extent[axis]);
        stn_view shifted = field;
        shifted.origin -= shift * step;
        box.to[axis] = stn_min(end, shift + extent[axis]);
        stn_copy_periodic(to, shifted, layer, box, axis + 1);
    }
}

// A frame holds its slabs one after another, each dense. Returns the view of the next one.
static stn_view stn_next_slab(char **frame, const stn_box *slab, int bytes) {
    int64_t row_bytes = (slab->to[STN_LANE] - slab->from[STN_LANE]) * bytes;
    int64_t plane_bytes = (slab->to[STN_ROW] - slab->from[STN_ROW]) * row_bytes;
    stn_view view = {(intptr_t)*frame - slab->from[STN_ROW] * row_bytes -
                         slab->from[STN_LANE] * bytes,
                     plane_bytes,
                     row_bytes,
                     slab->from[STN_PLANE],
                     INT64_MAX,
                     false};
    *frame += stn_volume(slab) * bytes;
    return view;
}

void stn_load_planes(const stn_view *ring, const stn_view *field, const stn_layer *layer,
                     const stn_task *load, const stn_box *owned, int64_t from, int64_t to) {
    int bytes = stn_type_bytes(layer->type);
    stn_box inside = load->box;
    char *frame = load->frame;
    for (int axis = 0; frame && axis < STN_AXES; axis++) {
        stn_box slabs[2];
        stn_peel(&inside, axis, owned->from[axis], stn_min(owned->to[axis], layer->extent[axis]),
                 slabs);
        for (const stn_box *slab = slabs; slab < slabs + 2; slab++) {
            if (stn_volume(slab) == 0)
                continue;
            stn_view saved = stn_next_slab(&frame, slab, bytes);
            stn_box part = stn_planes_of(*slab, from, to);
            if (ring)
                stn_copy_box(ring, &saved, &part, bytes);
            else
                stn_copy_periodic(&saved, *field, layer, *slab, 0);
        }
    }
    inside = stn_planes_of(inside, from, to);
    if (ring && stn_volume(&inside) > 0)
        stn_copy_periodic(ring, *field, layer, inside, 0);
}
