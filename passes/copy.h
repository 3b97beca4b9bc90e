// Copies of nodes, in which all that they define is new.
#ifndef STNC_PASSES_COPY_H
#define STNC_PASSES_COPY_H

#include "ir/walk.h"

typedef struct {
    Rewriter rewriter;
    // For each of the original's homes, from 1, the copy's. With none, all homes stay.
    const int *homes;
} Copier;

Node *copy_node(Copier *copier, const Node *old);
Region copy_region(Copier *copier, const Region *old);

#endif
