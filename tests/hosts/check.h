// An assertion for the host programs, which no flag switches off.
#ifndef STNC_TESTS_HOSTS_CHECK_H
#define STNC_TESTS_HOSTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition),      \
                    exit(EXIT_FAILURE)))

#endif
