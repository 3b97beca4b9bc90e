// What the tests of diagnostics, lexer and parser share.
#ifndef STNC_TESTS_UNIT_FRONT_END_H
#define STNC_TESTS_UNIT_FRONT_END_H

#include "lang/diagnostics.h"
#include "tests/unit/unit.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Source *source;
} Input;

// The given text as the file a.stn, with nothing reported yet.
static inline Input input_of(Arena *arena, const char *text) {
    return (Input){arena, diagnostics_new(arena), source_new(arena, "a.stn", text, strlen(text))};
}

static inline void assert_reported(const Diagnostics *diagnostics, const char *part) {
    const char *text = diagnostics_text(diagnostics);
    ck_assert_msg(strstr(text, part) != NULL, "no \"%s\" in:\n%s", part, text);
}

static inline void assert_error_count(const Diagnostics *diagnostics, int count) {
    ck_assert_msg(diagnostics_error_count(diagnostics) == count, "not %d errors in:\n%s", count,
                  diagnostics_text(diagnostics));
}

#endif
