// The state and the text helpers that fortran.c and fortran_spaces.c share.
#ifndef STNC_TARGETS_BINDINGS_FORTRAN_WRITER_H
#define STNC_TARGETS_BINDINGS_FORTRAN_WRITER_H

#include "targets/bindings/exports.h"

typedef struct {
    Arena *arena;
    const stn_module *module;
    const char *name;                                // of the Fortran module
    Exports exports, symbols;                        // in Fortran, and in C
    GString *declarations, *interfaces, *procedures; // the holes of templates/module.f90.in
} FortranWriter;

const char *fortran_type(stn_type type);
// "(:, :)" for rank 2, and nothing for a scalar.
const char *fortran_assumed_shape(Arena *arena, int rank);
// Continues the lines that are too long for Fortran, and makes comments safe to preprocess.
const char *fortran_fold_lines(Arena *arena, const char *text);

#endif
