// Puts users' text and names into C source, where they must stay text and names.
#ifndef STNC_TARGETS_BINDINGS_C_TEXT_H
#define STNC_TARGETS_BINDINGS_C_TEXT_H

#include <glib.h>

// Appends a quoted literal, in ASCII, that holds exactly the bytes of `text`. A `%` stays a `%`,
// so the literal is no format string.
void c_append_string(GString *out, const char *text);

// Appends `text` so that it can stand inside, and at the end of, a one-line comment. The comment's
// own marks are the caller's.
void c_append_comment(GString *out, const char *text);

// Spells any name in ASCII letters, digits and underscores, with no digit first: `Δt` is `Delta_t`
// and `é` is `e`. Two names may get one spelling, and it may be a keyword or a macro; names.h
// settles both. Free the result with g_free.
char *c_identifier(const char *name);

#endif
