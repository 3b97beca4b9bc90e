// The Fortran procedures that bind maps and sparse spaces, and give their points back.
#ifndef STNC_TARGETS_BINDINGS_FORTRAN_SPACES_H
#define STNC_TARGETS_BINDINGS_FORTRAN_SPACES_H

#include "targets/bindings/fortran_writer.h"

void fortran_write_space(FortranWriter *writer, int index);

#endif
