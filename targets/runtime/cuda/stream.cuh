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

// A thread's place.
struct stn_cursor {
    int64_t origin[STN_AXES]; // of its tile
    int size[STN_AXES];
    int row, lane;
    int interior_from, interior_to; // the planes in which all its points are in the interior
};

static __device__ __forceinline__ int stn_nearby(int64_t distance) {
    return (int)stn_max(INT32_MIN / 2, stn_min(distance, INT32_MAX / 2));
}

static __device__ __forceinline__ stn_cursor stn_enter_tile(const stn_stream &stream, int64_t tile,
                                                            int points, const stn_halo halo) {
    stn_cursor at;
#pragma unroll
    for (int axis = STN_AXES - 1; axis >= 0; axis--) {
        at.origin[axis] = tile % stream.count[axis] * stream.size[axis];
        at.size[axis] = (int)stn_min(stream.size[axis], stream.extent[axis] - at.origin[axis]);
        tile /= stream.count[axis];
    }
    at.row = (int)threadIdx.y + halo.low[STN_ROW];
    at.lane = (int)threadIdx.x * points + halo.low[STN_LANE];
    const stn_box &interior = stream.interior;
    int64_t row = at.origin[STN_ROW] + at.row;
    int64_t lane = at.origin[STN_LANE] + at.lane;
    bool is_inside = row >= interior.from[STN_ROW] && row < interior.to[STN_ROW] &&
                     lane >= interior.from[STN_LANE] && lane + points <= interior.to[STN_LANE];
    at.interior_from = stn_nearby(interior.from[STN_PLANE] - at.origin[STN_PLANE]);
    at.interior_to =
        is_inside ? stn_nearby(interior.to[STN_PLANE] - at.origin[STN_PLANE]) : INT32_MIN / 2;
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
    return plane >= need.low[STN_PLANE] && plane < at.size[STN_PLANE] + need.high[STN_PLANE] &&
           at.row >= need.low[STN_ROW] && at.row < at.size[STN_ROW] + need.high[STN_ROW] &&
           at.lane + points > need.low[STN_LANE] &&
           at.lane < at.size[STN_LANE] + need.high[STN_LANE];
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

// Points that lie outside the layer, or that nothing needs, keep what they hold.
template <class Element, int points>
static __device__ __forceinline__ void
stn_load_points(stn_points<Element, points> &to, const stn_layer_view<Element> &layer,
                const stn_cursor &at, int plane, const stn_halo need, int wraps) {
    if (!stn_is_within(at, plane, points, need))
        return;
    int64_t k = stn_place_on(STN_PLANE, at.origin[STN_PLANE] + plane, layer.extent, wraps);
    int64_t j = stn_place_on(STN_ROW, at.origin[STN_ROW] + at.row, layer.extent, wraps);
    if (k < 0 || j < 0)
        return;
    const Element *row = layer.data + k * layer.plane_stride + j * layer.row_stride;
    int64_t lane = at.origin[STN_LANE] + at.lane;
    if (lane >= 0 && lane + points <= layer.extent[STN_LANE] &&
        (uintptr_t)(row + lane) % sizeof to == 0) {
        to = *(const stn_points<Element, points> *)(row + lane);
        return;
    }
#pragma unroll
    for (int point = 0; point < points; point++) {
        int64_t i = stn_place_on(STN_LANE, lane + point, layer.extent, wraps);
        if (i >= 0)
            to.at[point] = row[i];
    }
}

// Only the tile's own points are stored.
template <class Element, int points>
static __device__ __forceinline__ void stn_store_points(const stn_layer_view<Element> &layer,
                                                        const stn_points<Element, points> &from,
                                                        const stn_cursor &at, int plane) {
    int64_t k = at.origin[STN_PLANE] + plane;
    int64_t j = at.origin[STN_ROW] + at.row;
    if (!stn_is_within(at, plane, points, {}) || k >= layer.extent[STN_PLANE] ||
        j >= layer.extent[STN_ROW])
        return;
    int64_t lane = at.origin[STN_LANE] + at.lane;
    Element *first = layer.data + k * layer.plane_stride + j * layer.row_stride + lane;
    if (lane + points <= layer.extent[STN_LANE] && (uintptr_t)first % sizeof from == 0) {
        *(stn_points<Element, points> *)first = from;
        return;
    }
#pragma unroll
    for (int point = 0; point < points; point++)
        if (lane + point < layer.extent[STN_LANE])
            first[point] = from.at[point];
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
