// What the harnesses of data files share.
#ifndef STNC_TESTS_LIBFUZZER_DATASET_H
#define STNC_TESTS_LIBFUZZER_DATASET_H

#include "targets/driver/format.h"

// The bytes give either an error or a dataset, which its format writes and reads back unchanged.
void try_format(const Format *format, const uint8_t *bytes, size_t size);

#endif
