// What the passes have to say, for `stnc explain`.
#ifndef STNC_PASSES_REPORT_H
#define STNC_PASSES_REPORT_H

#include "ir/stage.h"
#include "passes/pipeline.h"

Report *report_new(const Program *program);
// What follows is said by this pass.
void report_begin_pass(Report *report, const char *name);
// `span` may be all zeros, for a remark on the whole kernel.
void remark(Report *report, const Kernel *kernel, Span span, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
// Takes a kernel's IR, which then stands in place of all remarks.
GString *report_dump(Report *report, const Kernel *kernel);

// For one kernel and those that it calls, or for all if `kernel` is NULL.
const char *report_text(Report *report, const char *kernel);

// "1 pass", "2 passes"
const char *counted(Arena *arena, int count, const char *one, const char *many);

#endif
