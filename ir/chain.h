// The loop IR's tiled node: a run of pointwise stages that read one another at constant offsets.
//
// A chain describes one step. The runtime takes it `depth` times, cuts the grid into tiles, and
// streams through each tile with every group lagging the one before by its reach.
#ifndef STNC_IR_CHAIN_H
#define STNC_IR_CHAIN_H

#include "ir/walk.h"

enum { MAX_CHAIN_RANK = 3, MAX_TOTALS = 8 };

// A scalar that the chunks of a nest, or the tiles of a chain, accumulate into.
typedef struct {
    Symbol *cell;
    Op combiner;
    Expr *first; // in a chain
} Total;

typedef LIST(Total) Totals;

// One value over the chain's axes: a field, or one component of a field with leading axes.
typedef struct {
    const char *name;
    Type type;
    Expr *extents[MAX_CHAIN_RANK];
    End ends[MAX_CHAIN_RANK][2]; // the ghost cells that its readers need
    int ghost_width[MAX_CHAIN_RANK];
    // Its readers go beyond what is known to be its memory, so it must lie in a tile's own buffer.
    bool needs_margin;
} Layer;

// How far one group reads one layer: at offsets from `low` to `high`, both included.
typedef struct {
    int layer;
    int low[MAX_CHAIN_RANK], high[MAX_CHAIN_RANK];
    Symbol *symbol; // that the group's formulas read, with no rules
} Reach;

typedef struct {
    int layer; // or -1 if it is a term of one of the chain's totals
    int prior; // the layer that gives the elements outside the group's box, or -1
    Expr *value;
    bool can_stream; // it goes, in full vectors, to a field that the chain does not read
    int total;
} Formula;

// Stages that are evaluated together at each point of a box. They write layers, or all add to
// totals.
typedef struct Group {
    Span span;
    Symbols indices;
    LIST(Reach) reads;
    LIST(Formula) writes;
    // It also reads whole fields along the last axis, so it must not run past its box.
    bool is_exact;
    int lane_bytes;            // of its widest value; 0 for one lane, not vectors
    int block[MAX_CHAIN_RANK]; // rows and planes that one iteration computes together
    // Optional: the same with simpler formulas, which hold from `from` to `to` where those are set.
    struct Group *interior;
    Expr *from[MAX_CHAIN_RANK], *to[MAX_CHAIN_RANK];
    bool skips_first_step; // of an interior that relies on what earlier steps wrote
} Group;

static inline bool group_is_reduction(const Group *group) {
    return group->writes.count > 0 && group->writes.items[0].layer < 0;
}

// The form of a group that whole blocks run.
static inline Group *group_for_blocks(const Group *group) {
    return group->interior ? group->interior : (Group *)group;
}

// Point sources or receivers: one write for each value of an index, at a point of one layer.
typedef struct {
    Span span;
    int groups_before;
    Symbol *index; // NULL for a single point
    Expr *location[MAX_CHAIN_RANK];
    int layer, result; // a source makes a new layer of the old one; a receiver has -1
    Symbol *element;   // stands for the layer's value at the point
    Stmt *write;       // to `element`, or to the cell of a log
} Probe;

// A scalar that the loop carries and no field feeds, such as `time += dt`. It runs ahead of the
// tiles.
typedef struct {
    Symbol *carried, *result;
    Expr *first, *next;
} Clock;

// Where a layer meets a whole field in memory.
typedef struct {
    Symbol *field;
    int component[MAX_RANK]; // the field's leading indices
    int input;               // the layer that the field gives at the start, or -1
    int output;              // the layer that it holds after a step, or -1 if it is not written
} Port;

// A field that a chain writes, and the one whose buffer and content it starts with, if any.
typedef struct {
    Symbol *result, *prior;
    Symbol *log; // the cell that receivers write, if the field is not on the grid
} Handover;

typedef struct Stream Stream;

struct Chain {
    int rank;
    int node_count; // of the stage IR, that it stands for
    LIST(Handover) handovers;
    LIST(Layer) layers;
    LIST(Group) groups;
    LIST(Probe) probes;
    LIST(Clock) clocks;
    LIST(Port) ports;
    Totals totals;
    bool periodic[MAX_CHAIN_RANK];
    // For the body of a `repeat`; else both NULL.
    Symbol *counter;
    Expr *steps;
    bool uses_threads;
    Stream *stream; // its plan for a GPU
};

static inline Expr *total_identity(const Total *total) {
    const Symbol *cell = total->cell;
    return expr_constant(cell->program, cell->type, op_identity(total->combiner, cell->type));
}

// How many nodes of its region, from this one on, run as one.
static inline int nodes_covered(const Node *node) {
    return node->chain ? node->chain->node_count : 1;
}

// Whether the expression differs from one lane of a vector to the next.
static inline bool varies_by_lane(const Group *group, const Expr *expr) {
    return symbols_contain(expr->varying, LAST(group->indices));
}

// A comparison that can be written `index op bound`, where the bound does not depend on the index.
bool as_index_test(Symbol *index, const Expr *comparison, Op *op, Expr **bound);

// Such a test needs no vector of 64-bit indices.
static inline bool as_lane_test(const Group *group, const Expr *comparison, Op *op, Expr **bound) {
    return as_index_test(LAST(group->indices), comparison, op, bound);
}

// The group's own name for the layer that a read reads, or NULL for a read of a whole field.
const Reach *find_reach(const Group *group, const Symbol *symbol);
// The formulas of a group, and what is inside them.
Contents group_contents(const Group *group);
// The same for all groups, probes and clocks.
Contents chain_contents(Arena *arena, const Chain *chain);
// Whether the symbol is the counter or a clock.
bool tells_step(const Chain *chain, const Symbol *symbol);

#endif
