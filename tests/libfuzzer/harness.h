// What libFuzzer calls with each input. A harness aborts where a reader breaks its contract.
#ifndef STNC_TESTS_LIBFUZZER_HARNESS_H
#define STNC_TESTS_LIBFUZZER_HARNESS_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
