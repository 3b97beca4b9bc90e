// A rank's share of a nest, on a grid or on a mesh. Each may rewrite the work's statements.
#ifndef STNC_PASSES_RANKS_SHARES_H
#define STNC_PASSES_RANKS_SHARES_H

#include "passes/ranks/accesses.h"

// grid.c
void share_grid(Work *work, Share *share, bool lists_points);

// mesh.c
// Whether it uses a field, a map or a sparse space over a set that is cut.
bool is_on_mesh(const Work *work);
// Returns why the ranks cannot share it, or NULL.
const char *share_mesh(Work *work, Share *share);

// shares.c
// Whether it uses anything that ranks cut.
bool touches_cut(const Work *work);
// The operand with that name, which is added as held if it is new.
Operand *operand_of(Share *share, Symbol *field);
Stretch *stretch_of(Share *share, CutAxis axis, bool is_span);
// For a result that each rank accumulates into by itself.
void add_combined(const Work *work, Share *share, Symbol *cell);

#endif
