// The parts of a chain's kernel; see ir/stream.h.
//
// A block takes one tile with its overlap, and a thread a few neighbouring points of each plane.
// Indices in a tile count from its first own point, and fit an int.
#ifndef STN_STREAM_CUH
#define STN_STREAM_CUH

#include "targets/runtime/axes.h"
#include "targets/runtime/cuda/launch.cuh"

struct stn_stream {
    int rank, groups;
    int points, threads;      // of a thread; of a block, at most
    int64_t extent[STN_AXES]; // the largest of any layer
    int64_t common[STN_AXES]; // and the least
    stn_box interior;         // where no rule and no edge of a group's box is in reach
    int size[STN_AXES];       // of a tile
    int64_t count[STN_AXES];
};

// One depth's kernel.
struct stn_stream_plan {
    const void *kernel;
    int depth, shared_bytes;
    int bytes;     // that a point moves
    stn_halo halo; // along the lanes, in whole threads
};

// stream_shape.cu. `plan` comes as the first of a list by falling depth, down to 1, and leaves as
// the one to start next.
STN_INTERNAL int stn_plan_launch(stn_context *context, stn_stream *stream, int64_t steps,
                                 const stn_stream_plan **plan, stn_launch *launch);

// One layer of a field.
template <class Element> struct stn_layer_view {
    Element *data;
    int64_t plane_stride, row_stride;
    int64_t extent[STN_AXES];
};

template <class Element>
static stn_layer_view<Element> stn_layer_in(const stn_field &field, int rank, int64_t offset) {
    const int64_t *shape = field.shape + field.rank - rank;
    const int64_t *stride = field.stride + field.rank - rank;
    return {(Element *)field.data + offset,
            stride[0],
            rank == 3 ? stride[1] : 0,
            {shape[0], rank == 3 ? shape[1] : 1, shape[rank - 1]}};
}

struct stn_planes {
    int from;
    unsigned count;
};

static __device__ __forceinline__ bool stn_has_plane(stn_planes planes, int plane) {
    return (unsigned)(plane - planes.from) < planes.count;
}

// A thread's place.
struct stn_cursor {
    int64_t origin[STN_AXES]; // of its tile
    int size[STN_AXES];
    int row, lane;
    stn_planes interior, common; // the second is where its points lie in all layers
};

static __device__ __forceinline__ int stn_nearby(int64_t distance) {
    return (int)stn_max(INT32_MIN / 4, stn_min(distance, INT32_MAX / 4));
}

// The planes at which the thread's points lie in the box, as do those `last_lag` planes back.
static __device__ __forceinline__ stn_planes stn_planes_inside(const stn_box &box,
                                                               const stn_cursor &at, int points,
                                                               int last_lag) {
    int64_t row = at.origin[STN_ROW] + at.row;
    int64_t lane = at.origin[STN_LANE] + at.lane;
    bool is_inside = row >= box.from[STN_ROW] && row < box.to[STN_ROW] &&
                     lane >= box.from[STN_LANE] && lane + points <= box.to[STN_LANE];
    int from = stn_nearby(box.from[STN_PLANE] - at.origin[STN_PLANE]) + last_lag;
    int to = stn_nearby(box.to[STN_PLANE] - at.origin[STN_PLANE]);
    return {from, is_inside && to > from ? (unsigned)(to - from) : 0};
}

static __device__ __forceinline__ stn_cursor stn_enter_tile(const stn_stream &stream, unsigned tile,
                                                            int points, const stn_halo halo,
                                                            int last_lag) {
    stn_cursor at;
#pragma unroll
    for (int axis = STN_AXES - 1; axis >= 0; axis--) {
        at.origin[axis] = (int64_t)(tile % (unsigned)stream.count[axis]) * stream.size[axis];
        at.size[axis] = (int)stn_min(stream.size[axis], stream.extent[axis] - at.origin[axis]);
        tile /= (unsigned)stream.count[axis];
    }
    at.row = (int)threadIdx.y + halo.low[STN_ROW];
    at.lane = (int)threadIdx.x * points + halo.low[STN_LANE];
    const int64_t *common = stream.common;
    at.interior = stn_planes_inside(stream.interior, at, points, last_lag);
    at.common = stn_planes_inside({{}, {common[0], common[1], common[2]}}, at, points, 0);
    return at;
}

// The place, for code that runs only near an edge. nvcc cannot see that it is the same in each
// plane, or it would keep all that such code derives from it in registers.
static __device__ __forceinline__ stn_cursor stn_at_edge(stn_cursor at) {
    asm volatile("" : "+r"(at.row), "+r"(at.lane));
    return at;
}

// A thread's points in one plane, aligned so that one instruction moves them.
template <class Element, int points> struct alignas(points * sizeof(Element)) stn_points {
    Element at[points];
};

// Makes each plane of a ring one older. Unrolling the loop over the planes removes the moves.
template <class Points, int ages>
static __device__ __forceinline__ void stn_age(Points (&ring)[ages]) {
#pragma unroll
    for (int age = ages - 1; age > 0; age--)
        ring[age] = ring[age - 1];
}

static __device__ __forceinline__ bool stn_is_within(const stn_cursor &at, int plane, int points,
                                                     const stn_halo need) {
    bool is_needed =
        at.row >= need.low[STN_ROW] && at.row < at.size[STN_ROW] + need.high[STN_ROW] &&
        at.lane + points > need.low[STN_LANE] && at.lane < at.size[STN_LANE] + need.high[STN_LANE];
    // The count is the same in each plane, which leaves one comparison in the loop.
    unsigned count =
        is_needed ? at.size[STN_PLANE] + need.high[STN_PLANE] - need.low[STN_PLANE] : 0;
    return stn_has_plane({need.low[STN_PLANE], count}, plane);
}

// The index in the layer, or -1 if there is none. Bit `axis` of `wraps` makes it periodic there.
static __device__ __forceinline__ int64_t stn_place_on(int axis, int64_t index,
                                                       const int64_t *extent, int wraps) {
    if ((uint64_t)index < (uint64_t)extent[axis])
        return index;
    if (!(wraps >> axis & 1) || extent[axis] == 0)
        return -1;
    while (index < 0 || index >= extent[axis]) // no overlap is long, and a division is
        index += index < 0 ? extent[axis] : -extent[axis];
    return index;
}

template <class Element>
static __device__ __forceinline__ Element *stn_first_point(const stn_layer_view<Element> &layer,
                                                           const stn_cursor &at, int plane) {
    return layer.data +
           ((at.origin[STN_PLANE] + plane) * layer.plane_stride +
            (at.origin[STN_ROW] + at.row) * layer.row_stride + at.origin[STN_LANE] + at.lane);
}

// One instruction can move all the thread's points. That is the rule, so its test is short.
template <class Element>
static __device__ __forceinline__ bool stn_is_whole(const Element *first, const stn_cursor &at,
                                                    int plane, int points) {
    return stn_has_plane(at.common, plane) &
           (points == 1 || (uintptr_t)first % (points * sizeof(Element)) == 0);
}

template <class Element, int points>
static __device__ __forceinline__ void stn_load_singly(stn_points<Element, points> &to,
                                                       const stn_layer_view<Element> &layer,
                                                       const stn_cursor &at, int plane, int wraps) {
    int64_t k = stn_place_on(STN_PLANE, at.origin[STN_PLANE] + plane, layer.extent, wraps);
    int64_t j = stn_place_on(STN_ROW, at.origin[STN_ROW] + at.row, layer.extent, wraps);
    if (k < 0 || j < 0)
        return;
    const Element *row = layer.data + k * layer.plane_stride + j * layer.row_stride;
#pragma unroll
    for (int point = 0; point < points; point++) {
        int64_t lane = at.origin[STN_LANE] + at.lane + point;
        int64_t i = stn_place_on(STN_LANE, lane, layer.extent, wraps);
        if (i >= 0)
            to.at[point] = row[i];
    }
}

// Points that lie outside the layer, or that nothing needs, keep what they hold. `next` is
// the thread's first point in this plane, and moves on to the next plane.
template <class Element, int points>
static __device__ __forceinline__ void
stn_load_points(stn_points<Element, points> &to, const stn_layer_view<Element> &layer,
                Element *&next, const stn_cursor &at, int plane, const stn_halo need, int wraps) {
    const Element *first = next;
    next += layer.plane_stride;
    if (!stn_is_within(at, plane, points, need))
        return;
    if (stn_is_whole(first, at, plane, points))
        to = *(const stn_points<Element, points> *)first;
    else
        stn_load_singly(to, layer, stn_at_edge(at), plane, wraps);
}

template <class Element, int points>
static __device__ __forceinline__ void
stn_store_singly(const stn_layer_view<Element> &layer, const stn_points<Element, points> &from,
                 Element *first, const stn_cursor &at, int plane) {
    if (at.origin[STN_PLANE] + plane >= layer.extent[STN_PLANE] ||
        at.origin[STN_ROW] + at.row >= layer.extent[STN_ROW])
        return;
#pragma unroll
    for (int point = 0; point < points; point++)
        if (at.origin[STN_LANE] + at.lane + point < layer.extent[STN_LANE])
            first[point] = from.at[point];
}

// Only the tile's own points are stored.
template <class Element, int points>
static __device__ __forceinline__ void
stn_store_points(const stn_layer_view<Element> &layer, const stn_points<Element, points> &from,
                 Element *&next, const stn_cursor &at, int plane) {
    Element *first = next;
    next += layer.plane_stride;
    if (!stn_is_within(at, plane, points, {}))
        return;
    if (stn_is_whole(first, at, plane, points))
        *(stn_points<Element, points> *)first = from;
    else
        stn_store_singly(layer, from, first, stn_at_edge(at), plane);
}

// The shared memory of a block. The emulation in the tests has its own.
#ifndef STN_SHARED_MEMORY
#define STN_SHARED_MEMORY(name) extern __shared__ __align__(16) char name[]
#endif

// What the thread so many rows down and threads along has published in a slot.
template <class Element>
static __device__ __forceinline__ Element &stn_published(char *slot, int down, int along) {
    return ((Element *)slot)[stn_thread_in_block() + down * (int)blockDim.x + along];
}

#endif
