// What a unit test file gives to the shared main().
#ifndef STNC_TESTS_UNIT_UNIT_H
#define STNC_TESTS_UNIT_UNIT_H

#include <check.h>

// Adds the file's tests and fixtures to `tests`.
void add_tests(TCase *tests);

#endif
