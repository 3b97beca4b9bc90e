// Text with holes, for the parts of generated files that are mostly fixed.
#ifndef STNC_TARGETS_BINDINGS_TEMPLATE_H
#define STNC_TARGETS_BINDINGS_TEMPLATE_H

#include <glib.h>

// Appends `text` with each @KEY@ replaced. Keys and values follow in pairs, ended by NULL.
// Values are not searched, so they may hold users' text.
void template_expand(GString *out, const char *text, ...) G_GNUC_NULL_TERMINATED;

#endif
