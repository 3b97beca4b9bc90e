// The reference target: a plain interpreter of the stage IR as sema gives it. It runs every loop in
// order on one thread, and shares no pass with the other targets.
#ifndef STNC_TARGETS_REF_REF_H
#define STNC_TARGETS_REF_REF_H

#include "ir/stage.h"
#include "targets/runtime/module.h"

const stn_module *ref_module(Program *program, const char *name);

#endif
