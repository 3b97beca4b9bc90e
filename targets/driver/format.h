// The file formats, and what they exchange with the rest of the driver.
#ifndef STNC_TARGETS_DRIVER_FORMAT_H
#define STNC_TARGETS_DRIVER_FORMAT_H

#include <stdio.h>

#include "targets/driver/array.h"

// What a file holds: a dense array, or the entries of a sparse matrix.
typedef struct {
    Array values;
    // Sparse only: the matrix's shape, and as i64 the 0-based row and column of each value.
    bool is_sparse;
    int64_t shape[2];
    Array rows, columns;
} Dataset;

void dataset_clear(Dataset *dataset);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Dataset, dataset_clear)

typedef struct {
    const char *suffix;
    // `file` is a regular file of `size` bytes. An error starts with `path`.
    // The dataset must be cleared whether or not this succeeds.
    bool (*read)(FILE *file, int64_t size, const char *path, Dataset *dataset, GError **error);
    // The caller finds failures in the stream's state.
    void (*write)(FILE *file, const Dataset *dataset);
    bool writes_sparse; // takes only sparse datasets, where others take only dense ones
} Format;

extern const Format npy_format, mtx_format;

// By the path's suffix, in any case; NULL if there is none.
const Format *format_of(const char *path);
// As in ".npy or .mtx".
char *format_suffixes(void);
bool format_read(const Format *format, const char *path, Dataset *dataset, GError **error);

#endif
