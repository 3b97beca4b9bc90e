// Single values as text, and from one type to another. Nothing here depends on the locale.
#ifndef STNC_TARGETS_DRIVER_NUMBER_H
#define STNC_TARGETS_DRIVER_NUMBER_H

#include "targets/runtime/module.h"

typedef struct {
    stn_type type;
    stn_scalar value;
} TypedNumber;

typedef struct {
    char text[32];
} NumberText;

const char *element_name(stn_type type);

static inline bool element_is_float(stn_type type) {
    return type == STN_F32 || type == STN_F64;
}

// Each of these takes the whole text or nothing. A real may be Fortran's, as in 1.0D+00.
bool number_parse_integer(const char *text, int64_t *value);
bool number_parse_real(const char *text, double *value);
// As on a command line: 3, 1_000, 1e-3, inf, nan, true, false.
bool number_parse(const char *text, TypedNumber *number);
// What to add to a refusal of `text`, if it has a well-known slip; else "".
const char *number_hint(const char *text);

// Rounds to a float type. Any other type must hold the value exactly.
bool number_fit(TypedNumber number, stn_type type, stn_scalar *result);

// A float gets the fewest digits that read back as the same value of its type.
NumberText number_text(TypedNumber number);

#endif
