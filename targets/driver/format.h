// The file formats, and what they exchange with the rest of the driver.
#ifndef STNC_TARGETS_DRIVER_FORMAT_H
#define STNC_TARGETS_DRIVER_FORMAT_H

#include <stdio.h>

#include "targets/driver/array.h"

// What the program and the command line say about a value that is read or saved.
typedef struct {
    const char *name, *doc; // `doc` may be NULL
    const char *detail;     // what follows the colon in PATH:DETAIL, or NULL
    stn_type type;
    int rank;
    bool is_matrix;                 // its only axis is a 2-D sparse space
    const char *axes[STN_MAX_RANK]; // NULL for an axis that is not just one size or space
} Label;

// The name that it has in a file that holds many.
static inline const char *label_in_file(const Label *label) {
    return label->detail ? label->detail : label->name;
}

// What a file holds: a dense array, or the entries of a sparse matrix.
typedef struct {
    Array values;
    // Sparse only: the matrix's shape, and as i64 the 0-based row and column of each value.
    bool is_sparse;
    int64_t shape[2];
    Array rows, columns;
    Label label; // for writers
} Dataset;

void dataset_clear(Dataset *dataset);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Dataset, dataset_clear)

// A regular file that is open.
typedef struct {
    FILE *stream;
    const char *path;
    int64_t size;
} Stream;

typedef struct {
    const char *suffix;
    // The label says what is wanted; the caller converts or refuses what comes. An error starts
    // with the path. The dataset must be cleared whether or not this succeeds.
    bool (*read)(const Stream *file, const Label *label, Dataset *dataset, GError **error);
    // The caller finds the stream's own failures in its state.
    bool (*write)(const Stream *file, const Dataset *datasets, int count, GError **error);
    // Refuses, before the run, a save that cannot work. May be NULL.
    bool (*check_save)(const char *path, const Label *label, GError **error);
    bool takes_detail;
    bool writes_sparse; // a matrix comes with its rows and columns
    bool holds_many;    // otherwise `count` is 1
} Format;

extern const Format npy_format, mtx_format, png_format, netcdf_format;

// PATH or PATH:DETAIL. All zeros is "no file".
typedef struct {
    const Format *format;
    char *path;
    const char *detail; // borrowed from the text, or NULL
} Location;

// Goes by the path's suffix, in any case. Returns false if no format has it.
bool location_parse(const char *text, Location *location);
// As in ".npy, .mtx or .png".
char *format_suffixes(void);
bool format_read(const Location *location, const Label *label, Dataset *dataset, GError **error);

#endif
