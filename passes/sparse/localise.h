// Rewrites nodes to run on a mesh's tables, in the mesh's numbering.
//
// An index or an entry keeps the user's number as its value, `order[element]`. Where it is a
// subscript on a set's axis, `rank` undoes that again, and the two cancel. So the tables are read
// only where a program really computes with its numbers.
#ifndef STNC_PASSES_SPARSE_LOCALISE_H
#define STNC_PASSES_SPARSE_LOCALISE_H

#include "ir/mesh.h"
#include "passes/passes.h"

// The scatter that is being rewritten.
typedef struct {
    const Node *stage;
    const Symbol *index; // of the original loop
    Contents contents;
    Expr *first_entry;
    Expr *from, *to; // the elements that the running chunk owns
} Ownership;

typedef struct {
    const Passes *passes;
    const Kernel *kernel;
    Mesh *mesh;
    Span span;
    Nodes inspections;    // that must come before the nodes
    GHashTable *elements; // a value -> its Element
    GHashTable *values;   // a read of a sparse space -> the same from the packed rows
    Rewriter rewriter;
    const Ownership *ownership; // or NULL
} Localiser;

// It must not move afterwards.
void start_localiser(Localiser *localiser, const Passes *passes, const Kernel *kernel, Mesh *mesh,
                     Span span);
// The node's two results.
const Node *inspection(Localiser *localiser, stn_table_kind kind, int subject, int variant);
Expr *table_read(Localiser *localiser, stn_table_kind kind, int subject, int variant, Expr *at);
// The user's number of an element of a set.
Expr *user_number(Localiser *localiser, int set, Expr *element);
// The element that an original expression names.
Expr *element_named(Localiser *localiser, int set, Expr *original);

// The statements of a reduction over a row, with its `where` as a branch, which may be packed away.
Block skip_zero_terms(Block sum);
void localise_node(Localiser *localiser, Node *node);
Block localise_block(Localiser *localiser, Block block);
// The loop from its index `first` on.
Block localise_loop(Localiser *localiser, const Stmt *loop, int first);

// owners.c

Block localise_scatter(Localiser *localiser, const Node *stage, Space *map);
// Appends the writes to the stage's outputs that stand together from `first` on, each for its owner
// alone, and returns how many they are.
int append_owned_writes(Localiser *localiser, Block block, int first, Block *out);

#endif
