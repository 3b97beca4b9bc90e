// The description of a compiled program: its sizes, spaces and kernels.
// Argument checks, the host driver and the bindings all work from these tables, whichever target
// runs the kernels.
#ifndef STN_MODULE_H
#define STN_MODULE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A generated source holds its own copy of the runtime, and makes that private by defining this.
#ifndef STN_INTERNAL
#define STN_INTERNAL
#endif

// A source that is not for MPI defines this as 0, and the C compiler drops what only ranks need.
#ifndef STN_MAY_HAVE_RANKS
#define STN_MAY_HAVE_RANKS 1
#endif

// Off the paths that set the speed. Such code is compiled for size, which is also quicker.
#define STN_COLD __attribute__((cold))

enum { STN_MAX_RANK = 6 };

typedef enum { STN_F32, STN_F64, STN_U8, STN_I16, STN_U16, STN_I32, STN_I64, STN_BOOL } stn_type;
typedef enum { STN_IN, STN_INOUT, STN_OUT } stn_intent;

// Floats of either width are held in `f`; integers and bools in `i`.
typedef union {
    int64_t i;
    double f;
} stn_scalar;

typedef enum {
    STN_EXTENT_CONSTANT, // value
    STN_EXTENT_SIZE,     // the size with index `value`
    STN_EXTENT_POINTS,   // the number of points of the sparse space with index `value`
    STN_EXTENT_ADD,
    STN_EXTENT_SUB,
    STN_EXTENT_MUL,
    STN_EXTENT_DIV, // rounds down
    STN_EXTENT_MOD,
    STN_EXTENT_MIN,
    STN_EXTENT_MAX,
} stn_extent_kind;

// The length of an axis, as a formula of sizes.
typedef struct stn_extent {
    stn_extent_kind kind;
    int64_t value;
    const struct stn_extent *left, *right;
} stn_extent;

typedef struct {
    const char *name;
    bool is_set, has_default;
    int64_t default_value;
} stn_size_info;

typedef struct {
    const char *name, *doc; // `doc` may be NULL, here and below
    stn_type type;
    stn_intent intent;
    int rank; // as an array: a sparse space is one STN_EXTENT_POINTS axis; 0 for a scalar
    const stn_extent *extents[STN_MAX_RANK];
    bool has_default; // scalars only
    stn_scalar default_value;
    int size; // the size that this integer parameter gives, or -1
} stn_parameter_info;

// What `stnc tune` chose for a kernel, in the terms of stn_schedule. A zero is no choice.
typedef struct {
    int64_t width, height, depth;
} stn_tuned_tile;

typedef struct stn_context stn_context;
typedef struct stn_processor stn_processor;
typedef struct stn_distributor stn_distributor;
typedef struct stn_argument stn_argument;
typedef struct stn_kernel_info stn_kernel_info;

struct stn_kernel_info {
    const char *name, *doc;
    int parameter_count, size_count, space_count;
    const stn_parameter_info *parameters;
    const int *sizes;  // indices of all sizes that it, its callees and its spaces need
    const int *spaces; // likewise; a derived space follows those that it is derived from
    // The compiled body; see stn_argument. Returns a status.
    int (*run)(stn_context *context, const stn_kernel_info *kernel, stn_argument *arguments);
    void *closure;        // for `run`
    stn_tuned_tile tuned; // holds during a call from the host, where the context has no override
};

typedef enum { STN_SPACE_MAP, STN_SPACE_SPARSE } stn_space_kind;

typedef struct {
    const char *name, *doc;
    stn_space_kind kind;
    int rank;
    const stn_extent *extents[STN_MAX_RANK];
    int target;      // map: the size of the set that its entries index
    bool optional;   // map: an entry may be -1
    bool has_values; // sparse
    stn_type value_type;
    // For a derived sparse space, which the host does not bind: a kernel without parameters that
    // calls stn_space_add_point for each point, in any order and with repeats.
    const stn_kernel_info *derive;
} stn_space_info;

typedef struct {
    const char *name; // a C identifier: the prefix of every exported symbol
    int size_count, space_count, kernel_count;
    const stn_size_info *sizes;
    const stn_space_info *spaces;
    const stn_kernel_info *kernels;     // the exported ones
    int private_slots;                  // see stn_private
    const stn_processor *processor;     // NULL for the CPU
    const stn_distributor *distributor; // NULL unless it runs on MPI ranks
} stn_module;

#endif
