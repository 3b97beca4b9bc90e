// Which rank holds which block of a field, and the pieces that one needs of the others' blocks.
// Nothing here calls MPI, so `stnc explain` plans with the very code that a library runs.
#ifndef STN_BLOCKS_H
#define STN_BLOCKS_H

#include "targets/runtime/axes.h"
#include "targets/runtime/context.h"

// A *dimension* is a class of axes that are cut alike; see ir/ranks.h.
typedef enum { STN_OF_GRID, STN_OF_SET, STN_OF_POINTS } stn_dimension_kind;

typedef struct {
    stn_dimension_kind kind;
    int subject;      // the set's size, or the sparse space, by its index in the module
    bool has_columns; // a kernel runs down the columns of that space
} stn_dimension;

// A dimension of a kernel's own grid.
typedef struct {
    int dimension;
    int size;       // whose value the cuts are made for, or -1
    int64_t length; // in its place
    int appeal;     // of a cut here, against one elsewhere; 0 for none unless the caller asks
} stn_grid_axis;

typedef struct {
    bool is_on_mesh; // then its sets are cut, and no grid is
    int axis_count;
    stn_grid_axis axes[STN_MAX_RANK];
    const int (*dimensions)[STN_MAX_RANK]; // of each parameter's axes; -1 where one is whole
} stn_kernel_layout;

typedef struct stn_distribution {
    int dimension_count, site_count;
    int halo_depth; // the most maps or rows that lie between a loop's element and one that it uses
    const stn_dimension *dimensions;
    const stn_kernel_layout *kernels;
} stn_distribution;

// How one dimension of a grid is cut.
typedef struct {
    int parts, place, stride; // a rank's number in the grid is the sum of place * stride
    int64_t length;           // that the cuts were made for
    const int64_t *cuts;      // parts + 1 of them, or NULL for even parts
} stn_division;

// One axis of a field. The points of a sparse space over a grid go with the grid's first axis.
typedef struct {
    int dimension, space; // each may be -1
    int64_t extent;
} stn_axis;

typedef struct {
    int64_t from, to;
} stn_interval;

typedef struct {
    stn_interval along[STN_MAX_RANK];
} stn_region;

// A box of one operand that a rank holds. Beyond a periodic end it stands `shift` further on.
typedef struct {
    int64_t peer, operand;
    stn_region box;
    int64_t shift[STN_MAX_RANK];
} stn_piece;

// Memory that grows, and is kept between calls.
typedef stn_allocation stn_room;

// This rank's place among all.
typedef struct {
    int count, number;
    stn_division *divisions; // by dimension
    const int *rank_at;      // by number in the grid; NULL if each is its own
} stn_rank_grid;

// blocks.c

// Cuts the kernel's grid so that the blocks have little surface.
STN_INTERNAL void stn_choose_grid(const stn_context *context, const stn_kernel_layout *layout,
                                  int dimension_count, stn_rank_grid *grid);
// Where a part starts; for the one past the last, where the axis ends.
STN_INTERNAL int64_t stn_cut_at(const stn_context *context, const stn_rank_grid *grid,
                                const stn_axis *axis, int part);
STN_INTERNAL stn_interval stn_own_interval(const stn_context *context, const stn_rank_grid *grid,
                                           const stn_axis *axis);
// The same, but the first and the last part also take all beyond their ends.
STN_INTERNAL stn_interval stn_open_interval(const stn_context *context, const stn_rank_grid *grid,
                                            const stn_axis *axis);
// The position of a sparse space's first point from that index of its first axis on.
STN_INTERNAL int64_t stn_first_position(const stn_context *context, int space, int64_t index);
STN_INTERNAL int64_t stn_region_volume(const stn_region *region, int rank);
STN_INTERNAL stn_region stn_common_region(stn_region a, const stn_region *b, int rank);
STN_INTERNAL stn_region stn_hull(stn_region a, const stn_region *b, int rank);

// pieces.c

// Makes the room that large, keeping its content. Returns NULL, with the failure recorded, if not.
STN_INTERNAL void *stn_resize(stn_context *context, stn_room *room, int64_t bytes);
// Adds what the region needs beyond this rank's own block, merged with recent pieces where that
// moves no more.
STN_INTERNAL int stn_add_pieces(stn_context *context, const stn_rank_grid *grid, stn_room *pieces,
                                int operand, const stn_axis *axes, int rank,
                                const stn_region *needed);

// In a message, where each piece starts at a multiple of 8 bytes.
static inline int64_t stn_piece_bytes(const stn_piece *piece, int rank, stn_type type) {
    return (stn_region_volume(&piece->box, rank) * stn_type_bytes(type) + 7) & -8;
}

static inline int64_t stn_piece_count(const stn_room *pieces) {
    return pieces->bytes / (int64_t)sizeof(stn_piece);
}

#endif
