// The header of a .npy file: a Python dictionary that describes the data after it.
#ifndef STNC_TARGETS_DRIVER_NPY_HEADER_H
#define STNC_TARGETS_DRIVER_NPY_HEADER_H

#include <glib.h>

#include "targets/runtime/module.h"

typedef struct {
    char kind; // 'f', 'i', 'u' or 'b'
    int bytes; // 1, 2, 4 or 8
    bool is_swapped, is_column_major;
    int rank;
    int64_t shape[STN_MAX_RANK];
} NpyHeader;

// Refuses, by name, any type but floats, integers and bools.
bool npy_header_parse(const char *text, NpyHeader *header, GError **error);

#endif
