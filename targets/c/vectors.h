// A group's formulas as vector C.
//
// All integers and bools of a group are vectors of one signed type, as wide as its lanes; a bool is
// all ones or all zeros. What is the same in all lanes is scalar C, and is spread where it is used.
#ifndef STNC_TARGETS_C_VECTORS_H
#define STNC_TARGETS_C_VECTORS_H

#include "targets/c/writer.h"

typedef struct {
    Writer *writer;
    const Chain *chain;
    const Group *group;
    bool is_edge;       // only the first `count` lanes exist, and the index is not aligned
    GHashTable *values; // Expr -> the name of its vector
    GHashTable *rows;   // a read with its last index set to 0 -> the name of the row's pointer
} Lanes;

// The read that stands for the whole row that a read is in.
Expr *row_of(const Expr *read);
// The operands that computing a vector takes as values; for a lane test, its bound.
Exprs vector_operands(const Group *group, Expr *expr);

const char *print_vector(Lanes *lanes, Expr *expr);
// `streams` is optional: C text that tells whether to store past the cache.
void print_vector_store(Lanes *lanes, const char *row, Type type, const char *value,
                        const char *streams);

// A reduction keeps a partial total in each lane. Returns the name of that vector.
const char *start_total(Lanes *lanes, const Total *total);
void add_to_total(Lanes *lanes, const Total *total, const char *partial, const char *value);
// Adds the lanes to the tile's own total.
void finish_total(Lanes *lanes, const Total *total, const char *partial);

#endif
