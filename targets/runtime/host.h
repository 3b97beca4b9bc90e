// What a host may ask of a context. Exported wrappers and the driver both come through here.
// Kernels and spaces are named by their index in the module. Functions that return int give a
// status, and on failure have set the context's message; a NULL context is STN_ERROR_ARGUMENT.
#ifndef STN_HOST_H
#define STN_HOST_H

#include "targets/runtime/scalar.h"
#include "targets/runtime/types.h"

// OpenMP ends the process if it cannot start a thread, so absurd counts are refused beforehand.
enum { STN_MAX_THREADS = 4096 };

// The caller's side of one parameter.
// A field: the members of its view. A NULL `stride` means dense.
// A scalar: `data` points to a value of the parameter's own type, and the rest is ignored. For an
// `in` scalar it may be NULL: then a size takes what the other arguments fix, and failing that any
// parameter takes its default.
typedef struct {
    void *data; // never written for an `in` parameter
    const int64_t *shape, *stride;
    int memory;
} stn_host_argument;

// Returns NULL if memory runs out. The module must outlive the context.
STN_INTERNAL stn_context *stn_context_new(const stn_module *module);
// Does nothing to NULL.
STN_INTERNAL void stn_context_free(stn_context *context);
// Why the latest function failed, or "" if it did not. Never NULL.
STN_INTERNAL const char *stn_context_error(const stn_context *context);

// 0 restores the default, which is OpenMP's maximum at the time of each call.
STN_INTERNAL int stn_context_set_threads(stn_context *context, int threads);
// A NULL callback removes the earlier one.
STN_INTERNAL int stn_context_set_progress(stn_context *context, stn_progress_callback callback,
                                          void *user);
// Fixes a size or a set's size, until it is set to STN_UNSET. Arguments must then agree with it.
STN_INTERNAL int stn_context_set_size(stn_context *context, const char *name, int64_t value);

// These two check and copy what they are given. If they fail, the earlier binding stays.
STN_INTERNAL int stn_bind_map(stn_context *context, int space, const stn_map *map);
STN_INTERNAL int stn_bind_sparse(stn_context *context, int space, const stn_sparse *sparse);
// New values for a bound sparse space: one for each entry of the bind, in that order.
STN_INTERNAL int stn_update_values(stn_context *context, int space, const void *values,
                                   int64_t count);
// The distinct points of a sparse space, bound or derived, in the order of an array's sparse axis.
// `points` is a dense [count, rank] array, and `base` (0 or 1) is added to each index.
STN_INTERNAL int stn_count_points(stn_context *context, int space, int64_t *count);
STN_INTERNAL int stn_list_points(stn_context *context, int space, int64_t *points, int base);
// The extents of a space as it was last bound or derived.
STN_INTERNAL const int64_t *stn_space_shape(const stn_context *context, int space);

// Finds the shapes that a call would need, so that the host can allocate its outputs. A field whose
// `shape` is NULL is left open, and no field's `data` is read. `shapes` receives STN_MAX_RANK
// extents for each parameter.
STN_INTERNAL int stn_find_shapes(stn_context *context, int kernel,
                                 const stn_host_argument *arguments, int64_t *shapes);
// Checks the arguments, one for each parameter, and runs the kernel.
STN_INTERNAL int stn_call(stn_context *context, int kernel, const stn_host_argument *arguments);

#endif
