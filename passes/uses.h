// Where in a region each field is last used.
#ifndef STNC_PASSES_USES_H
#define STNC_PASSES_USES_H

#include "ir/stage.h"

typedef struct {
    GHashTable *last;    // Symbol -> 1 + the number of the last node that uses it
    GHashTable *defined; // the symbols that the region's own nodes define
} Uses;

// The region's results count as a node after the last.
Uses find_uses(Arena *arena, const Region *region);
// -1 for a symbol that the region never uses.
int last_use(const Uses *uses, const Symbol *symbol);

// Calls `visit` on each region that no chain covers, with the fields that it is handed and may
// overwrite, and whether a loop encloses it.
typedef struct {
    Kernel *kernel;
    Region *region;
    Uses uses;
    Symbols given;
    bool in_loop;
} Surroundings;

void for_each_open_region(Program *program, void (*visit)(const Surroundings *, void *),
                          void *data);
// Whether a stage that ends with node `at` may store `result` over `input`.
bool may_overwrite(const Surroundings *where, int at, const Symbol *input, const Symbol *result);

#endif
