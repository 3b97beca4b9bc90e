// What a stage or a loop does with maps and sparse spaces, before it is packed.
#ifndef STNC_PASSES_SPARSE_RELATIONS_H
#define STNC_PASSES_SPARSE_RELATIONS_H

#include "ir/mesh.h"

// The sets and relations that the contents go through. It has no relations if they are too many.
// `first_set` is optional.
Mesh find_relations(const Contents *contents, Symbol *first_set);

// The set that a stage sweeps over, if each element writes only its own part, and reads what the
// sweep changes only there and one relation away; else NULL.
Symbol *swept_set(Arena *arena, const Node *stage);

// Whether a stage is a `forall` over a relation's entries that writes only at the entry, or totals.
bool runs_entry_by_entry(Arena *arena, const Mesh *mesh, const Node *stage);

// The entry of a map that decides whose element a write goes to, or NULL.
Expr *scattered_through(const Contents *contents, const Stmt *write, const Symbol *index);
// The one map through which a `forall` over a set accumulates, if all else that it writes is the
// iteration's own, or a total; else NULL.
Space *scattering_map(Arena *arena, const Node *stage);

#endif
