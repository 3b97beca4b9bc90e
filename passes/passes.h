// The entry point of each pass. pipeline.c says what each is for, and in which order they run.
#ifndef STNC_PASSES_PASSES_H
#define STNC_PASSES_PASSES_H

#include "ir/loop.h"
#include "passes/report.h"

typedef struct {
    Arena *arena;
    Program *program;
    LoopProgram *loops; // once `lower` has run
    Report *report;
    bool for_device;
    const PassOptions *options;
} Passes;

bool pass_is_on(const Passes *passes, const char *name);

void pass_inline(Passes *passes);
void pass_stretches(Passes *passes);
void pass_simplify(Passes *passes);
void pass_hoist(Passes *passes);
void pass_share(Passes *passes);
void pass_precompute(Passes *passes);
void pass_transpose(Passes *passes);
void pass_pack(Passes *passes);
void pass_fuse(Passes *passes);
void pass_recompute(Passes *passes);

void pass_factor(Passes *passes);
void pass_contract(Passes *passes);
void pass_time_tile(Passes *passes);
void pass_totals(Passes *passes);
void pass_slabs(Passes *passes);
void pass_tile(Passes *passes);
void pass_fold(Passes *passes);
void pass_lower(Passes *passes);
void pass_threads(Passes *passes);
void pass_launch(Passes *passes);
void pass_sparse_tile(Passes *passes);
void pass_columns(Passes *passes);
void pass_recurrence(Passes *passes);
void pass_lanes(Passes *passes);
void pass_interior(Passes *passes);
void pass_vectorize(Passes *passes);
void pass_block(Passes *passes);
void pass_inspectors(Passes *passes);
void pass_cost(Passes *passes);

// Calls `visit` on each action of each procedure.
typedef void ActionVisitor(Passes *passes, const Kernel *kernel, Action *action);
void for_each_action(Passes *passes, ActionVisitor *visit);

#endif
