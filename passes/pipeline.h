// Stage IR -> loop IR.
#ifndef STNC_PASSES_PIPELINE_H
#define STNC_PASSES_PIPELINE_H

#include "lang/arena.h"

typedef struct {
    const char *name;
    const char *summary;
    bool optional; // has a --no-NAME switch, and is off under -O0
} PassInfo;

// The passes in order, for index 0, 1, ...; then NULL. Any name may follow --ir=.
const PassInfo *pass_info(int index);

typedef uint64_t PassSet;
enum { MAX_PASSES = 64 };

static inline PassSet pass_bit(int index) {
    return (PassSet)1 << index;
}

typedef struct {
    PassSet disabled;
    bool plain;              // -O0
    bool strict_fp;          //
    bool for_device;         // a GPU
    bool on_ranks;           // of MPI
    const char *only_kernel; // on ranks, the one that is to run; or NULL for all
    bool draws_graph;        // of the inspectors, in place of the remarks
    bool verify;             // check the IR after every pass
    const char *dump_after;  // a pass's name, or NULL
} PassOptions;

typedef struct Program Program;
typedef struct LoopProgram LoopProgram;
typedef struct Report Report;

// Rewrites the program, and tells the report what each pass did or why not. Returns NULL if
// ranks cannot share the program; its distribution says why.
LoopProgram *run_pipeline(Program *program, const PassOptions *options, Report *report);

#endif
