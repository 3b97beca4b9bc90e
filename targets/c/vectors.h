// Formulas as vector C, for the groups of a chain and for loops in lanes.
//
// All integers and bools are vectors of one signed type, as wide as the lanes; a bool is all ones
// or all zeros. What is the same in all lanes is scalar C, and is spread where it is used.
#ifndef STNC_TARGETS_C_VECTORS_H
#define STNC_TARGETS_C_VECTORS_H

#include "targets/c/writer.h"

typedef struct Lanes Lanes;
struct Lanes {
    Writer *writer;
    Symbol *index; // in C, its value in the first lane
    int bytes;     // of a lane, or 0 if there is only one
    bool is_edge;  // only the first `count` lanes exist
    // Gives the vector of each read, and of what else it knows better; otherwise NULL.
    const char *(*fetch)(Lanes *lanes, const Expr *expr);
};

const char *vector_type(Lanes *lanes, Type type);
// As it lies in memory.
const char *stored_type(Lanes *lanes, Type type);
const char *from_stored(Lanes *lanes, Type type, const char *value);

const char *print_vector(Lanes *lanes, Expr *expr);
// `from` and `to` are the first lane's address.
const char *vector_load(Lanes *lanes, Type type, const char *from, bool is_partial);
// `streams` is optional: C text that tells whether to store past the cache.
void print_vector_store(Lanes *lanes, const char *to, Type type, const char *value,
                        const char *streams);

// A reduction keeps a partial total in each lane, and in the end adds them to a stn_scalar.
void start_total(Lanes *lanes, const Total *total, const char *partial);
void add_to_total(Lanes *lanes, const Total *total, const char *partial, const char *value);
void finish_total(Writer *writer, const Total *total, const char *partial, const char *scalar);

#endif
