// Errors in a program, each shown with its line, a caret and, where one exists, the mend.
#ifndef STNC_LANG_DIAGNOSTICS_H
#define STNC_LANG_DIAGNOSTICS_H

#include "lang/source.h"

typedef struct Diagnostics Diagnostics;

Diagnostics *diagnostics_new(Arena *arena);
int diagnostics_error_count(const Diagnostics *diagnostics);
// Whether so many errors have come that no more are shown.
bool diagnostics_are_full(const Diagnostics *diagnostics);
// Everything reported so far, ready for standard error.
const char *diagnostics_text(const Diagnostics *diagnostics);

// An error that repeats an earlier one, place and text, is dropped with its help and notes.
void report_error(Diagnostics *diagnostics, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);
// Likewise, for a program that is right but surely not what was meant.
void report_warning(Diagnostics *diagnostics, Span span, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
// These two add to the latest error or warning.
void report_help(Diagnostics *diagnostics, const char *format, ...) G_GNUC_PRINTF(2, 3);
void report_note(Diagnostics *diagnostics, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);

// The candidate that `name` most likely misspells, or NULL if none is close.
const char *closest_name(const char *name, const char *const *candidates, int count);

#endif
