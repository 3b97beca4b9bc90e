// What a running kernel, compiled or interpreted, may ask of its context.
// Functions that return int give a status, and on failure have set the context's message.
#ifndef STN_KERNEL_H
#define STN_KERNEL_H

#include "targets/runtime/module.h"
#include "targets/runtime/types.h"

// Memory that holds a field: the caller's, or the context's. It counts its references.
typedef struct stn_block stn_block;

// A reference to a field's value. The last stride is 1. All zeros is "no field".
typedef struct {
    void *data;
    stn_block *block;
    stn_type type;
    int rank;
    int64_t shape[STN_MAX_RANK], stride[STN_MAX_RANK];
    int memory; // STN_HOST or STN_DEVICE
} stn_field;

// `run` receives one reference to each field (an `out` field's content is undefined), and must
// release it. For each `out` and `inout` parameter it leaves its result here: a scalar, or a
// reference to any field of the right shape, which the runtime brings to the caller's memory.
// After a failure the runtime takes all blocks back, whatever their counts.
struct stn_argument {
    stn_scalar scalar;
    stn_field field;
};

// A bound map or sparse space, 0-based.
// A sparse space is held as rows: all axes but the last, flattened in row-major order. A point's
// *position* is its place in row-major order, and kernels index sparse axes by position.
typedef struct {
    stn_field values;      // a map's entries, as i64; or a sparse space's values, by position
    int64_t count;         // of points
    const int64_t *start;  // row r has the positions start[r]..start[r + 1]
    const int64_t *column; // by position
    // After stn_index_columns: column c has the entries column_start[c]..column_start[c + 1] of the
    // next two.
    const int64_t *column_start, *column_row, *column_position;
} stn_space;

// Overrides for the tiled schedule. A zero leaves that choice to the model of the caches.
typedef struct {
    int64_t width, height; // of a tile: along the last axis and the one before
    int64_t depth;         // steps in a time block
    int64_t own_cache_bytes, shared_cache_bytes; // that the model assumes
} stn_schedule;

// What the latest call did. Each call starts it at zero; only the calling thread adds to it.
typedef struct {
    int64_t passes;        // traversals of whole fields, copies included
    int64_t evaluations;   // points that stages were evaluated at
    int64_t moved_bytes;   // read from and written to whole fields
    int64_t field_bytes;   // held by the context for whole fields, when the call ended
    int64_t scratch_bytes; // likewise, through stn_private
    int64_t inspections;   // tables that inspectors made
} stn_counts;

STN_INTERNAL stn_schedule *stn_context_schedule(stn_context *context);
STN_INTERNAL stn_counts *stn_context_counts(stn_context *context);

// By index in the module. They hold for the outermost call.
STN_INTERNAL const int64_t *stn_sizes(const stn_context *context);
STN_INTERNAL const stn_space *stn_spaces(const stn_context *context);
// Lists a matrix's entries by column, once for each bind. Other spaces are left as they are.
STN_INTERNAL int stn_index_columns(stn_context *context, int space);
// At least 1.
STN_INTERNAL int stn_threads(const stn_context *context);

// Records the call's first failure and returns `status`. Any thread may call it.
STN_INTERNAL int stn_fail(stn_context *context, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));
// Runs the progress callback, if there is one. `total` is -1 where it is not known.
STN_INTERNAL int stn_progress(stn_context *context, int64_t done, int64_t total);
// Bracket a call from one kernel to another. Entering fails past 64 levels, and names `place`.
STN_INTERNAL int stn_enter(stn_context *context, const char *place);
STN_INTERNAL void stn_leave(stn_context *context);

// Sets the rest of a field whose type, rank and shape are given. Its content is undefined.
// `home` may be NULL; if it is the caller's memory, writable, of this type and shape, and no longer
// referenced, it is used, which saves a copy at exit. Context memory is aligned to 64 bytes.
STN_INTERNAL int stn_field_new(stn_context *context, stn_field *field, stn_block *home);
// Whether this is the only reference to writable memory.
STN_INTERNAL bool stn_field_is_own(const stn_field *field);
// Makes the field safe to write: unless it is that, it moves to a new block (see above for `home`),
// taking its content along if `keep`.
STN_INTERNAL int stn_field_own(stn_context *context, stn_field *field, stn_block *home, bool keep);
// Another reference to the same value.
STN_INTERNAL stn_field stn_field_share(const stn_field *field);
// Drops the reference and leaves "no field". Does nothing to "no field".
STN_INTERNAL void stn_field_release(stn_field *field);

// Scratch that belongs to one thread (below stn_threads) and one slot (below private_slots), and is
// kept between calls. It is aligned to 64 bytes, keeps its content as it grows, and starts as
// zeros. Returns NULL, with the failure recorded as STN_ERROR_MEMORY, if it cannot grow.
STN_INTERNAL void *stn_private(stn_context *context, int thread, int slot, int64_t bytes);

// For the kernel that derives a sparse space; the indices are inside its extents.
STN_INTERNAL int stn_space_add_point(stn_context *context, const int64_t *indices);

#endif
