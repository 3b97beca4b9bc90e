#include "tests/libfuzzer/dataset.h"
#include "tests/libfuzzer/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    try_format(&mtx_format, bytes, size);
    return 0;
}
