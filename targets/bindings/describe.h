// Says in the language's own terms what a module's tables hold, for comments and docstrings.
// Every result lives in the arena.
#ifndef STNC_TARGETS_BINDINGS_DESCRIBE_H
#define STNC_TARGETS_BINDINGS_DESCRIBE_H

#include "lang/arena.h"
#include "lang/type.h"
#include "targets/runtime/module.h"

typedef enum { AXES_AS_DECLARED, AXES_REVERSED } AxisOrder;

const TypeInfo *describe_type(stn_type type);
const char *describe_intent(stn_intent intent);
// The shortest text that reads back as this value. A finite float has a point or an exponent.
const char *describe_scalar(Arena *arena, stn_type type, stn_scalar value);

// A kernel's `##` text, then a line for each parameter, which goes by its entry in `names`.
const char *describe_kernel(Arena *arena, const stn_module *module, const stn_kernel_info *kernel,
                            const char *const *names, AxisOrder order);
// A space's declaration, then its `##` text.
const char *describe_space(Arena *arena, const stn_module *module, const stn_space_info *space);

// Appends each line of `text` as a comment that opens with `mark`.
void append_comment_lines(GString *out, const char *mark, const char *text);

#endif
