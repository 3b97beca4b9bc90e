// The driver's arrays: dense, row-major, and owners of their memory.
#ifndef STNC_TARGETS_DRIVER_ARRAY_H
#define STNC_TARGETS_DRIVER_ARRAY_H

#include <glib.h>

#include "targets/driver/number.h"

// All zeros is "no array". A scalar has rank 0.
typedef struct {
    stn_type type;
    int rank;
    int64_t shape[STN_MAX_RANK], count;
    void *data;
} Array;

// The product of the extents, or -1 if an array of that shape is beyond any memory.
int64_t shape_count(const int64_t *shape, int rank);
// As in "[3, 4]".
char *shape_text(const int64_t *shape, int rank);

// With swap. Linux may grant more than this, and then kills the process that fills it.
double machine_memory_bytes(void);
size_t array_bytes(const Array *array);

// The content is undefined.
bool array_init(Array *array, stn_type type, int rank, const int64_t *shape, GError **error);
void array_clear(Array *array);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Array, array_clear)

// Elements are numbered in row-major order. Values to store are of the array's type.
TypedNumber array_get(const Array *array, int64_t element);
double array_real(const Array *array, int64_t element);
void array_set(Array *array, int64_t element, stn_scalar value);
void array_fill(Array *array, stn_scalar value);

// Converts each element as number_fit does. An error names the element.
bool array_convert(Array *array, stn_type type, GError **error);
// For an array whose memory was filled in column-major order: puts each element in its place.
bool array_from_column_major(Array *array, GError **error);

#endif
