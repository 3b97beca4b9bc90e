// The types that all libraries built by stnc share. C99 and C++.
#ifndef STN_TYPES_H
#define STN_TYPES_H

#include <stdbool.h>
#include <stdint.h>

// What a call returns, as an int. After a failure the context holds a message and is still usable.
enum {
    STN_OK,
    STN_ERROR_ARGUMENT,  // a wrong pointer, shape, size or entry, or arguments that overlap
    STN_ERROR_UNBOUND,   // a map or sparse space that the call needs is not bound
    STN_ERROR_REQUIRE,   // a `require` did not hold
    STN_ERROR_INDEX,     // an index left its field
    STN_ERROR_DIVISION,  // an integer was divided by zero
    STN_ERROR_CONFLICT,  // two iterations wrote to one element
    STN_ERROR_RECURSION, // kernel calls went deeper than 64
    STN_ERROR_MEMORY,    // memory ran out
    STN_CANCELLED,       // the progress callback asked to stop
    STN_ERROR_DEVICE     // there is no GPU, or a call of CUDA or MPI failed
};

// Where a view's memory is.
enum { STN_HOST, STN_DEVICE };

// Given for a size, takes back the value that was set before.
enum { STN_UNSET = -1 };

// A view of the caller's memory, such as stn_f32_2d, or stn_const_f32_2d for an `in` field.
// Strides count elements; all zero means dense, with the last axis contiguous.
#define STN_VIEW(name, element, rank)                                                              \
    typedef struct {                                                                               \
        element *data;                                                                             \
        int64_t shape[rank], stride[rank];                                                         \
        int memory;                                                                                \
    } name##_##rank##d
#define STN_VIEWS(name, element)                                                                   \
    STN_VIEW(name, element, 1);                                                                    \
    STN_VIEW(name, element, 2);                                                                    \
    STN_VIEW(name, element, 3);                                                                    \
    STN_VIEW(name, element, 4);                                                                    \
    STN_VIEW(name, element, 5);                                                                    \
    STN_VIEW(name, element, 6)

STN_VIEWS(stn_f32, float);
STN_VIEWS(stn_f64, double);
STN_VIEWS(stn_u8, uint8_t);
STN_VIEWS(stn_i16, int16_t);
STN_VIEWS(stn_u16, uint16_t);
STN_VIEWS(stn_i32, int32_t);
STN_VIEWS(stn_i64, int64_t);
STN_VIEWS(stn_bool, bool);
STN_VIEWS(stn_const_f32, const float);
STN_VIEWS(stn_const_f64, const double);
STN_VIEWS(stn_const_u8, const uint8_t);
STN_VIEWS(stn_const_i16, const int16_t);
STN_VIEWS(stn_const_u16, const uint16_t);
STN_VIEWS(stn_const_i32, const int32_t);
STN_VIEWS(stn_const_i64, const int64_t);
STN_VIEWS(stn_const_bool, const bool);

#undef STN_VIEWS
#undef STN_VIEW

// Runs on the calling thread, between time blocks. `total` is -1 where it is not known.
// Any result but 0 ends the call with STN_CANCELLED. It must not call the context that runs it.
typedef int (*stn_progress_callback)(void *user, int64_t done, int64_t total);

// The table of a `map`. Only as many axes are read as the map has.
typedef struct {
    const void *data;
    int64_t shape[6], stride[6]; // as in a view
    int index_bits;              // 32 or 64
    int base;                    // 0 or 1; in an optional map, base - 1 is "none"
} stn_map;

// How an stn_sparse lists its entries.
enum { STN_CSR, STN_COO, STN_MASK };

// The entries of a `sparse`, in any order. Entries at one point are summed.
typedef struct {
    int format;
    int64_t shape[6]; // only as many axes are read as the space has
    int64_t count;    // CSR, COO: the number of entries
    // CSR: row r has the entries start[r]..start[r + 1]. Rows run over all axes but the last.
    const void *start;
    // COO: each entry's index along each axis. CSR: index[0] has its index along the last axis.
    const void *index[6];
    const bool *mask;   // MASK: dense and row-major; each true element is an entry
    const void *values; // one for each entry, of the space's type; ignored if it has none
    int index_bits;     // CSR, COO: 32 or 64, for `start` and `index` alike
    int base;           // CSR, COO: 0 or 1, likewise
} stn_sparse;

#endif
