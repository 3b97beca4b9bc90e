// What a call from the host reaches, and the fields that decide how it is cut.
#ifndef STNC_PASSES_RANKS_ENTRIES_H
#define STNC_PASSES_RANKS_ENTRIES_H

#include "passes/ranks/classes.h"

typedef LIST(Kernel *) Kernels;

// A field, and the long axes of it that one stage's loops run along.
typedef struct {
    Symbol *field;
    bool is_looped[MAX_RANK];
    int weight;
    bool is_written;
} Grid;

typedef struct {
    Kernel *kernel;
    Kernels reached; // itself and all that it calls; none if it is not to be called
    bool is_on_mesh;
    LIST(Grid) grids; // if not; the principal one is first
} Entry;

// `only_kernel` may be NULL.
Entry entry_of(Classes *classes, Kernel *kernel, const char *only_kernel);
Nodes stages_of(Arena *arena, const Entry *entry);
// One kernel can then run on ranks although another in its file cannot.
void empty_other_kernels(Program *program, const char *name);

#endif
