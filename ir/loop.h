// The loop IR: how a program runs.
//
// Its symbols are variables. A field variable holds one counted reference to a buffer, or none; the
// actions say where each buffer is made, shared, overwritten and given back.
#ifndef STNC_IR_LOOP_H
#define STNC_IR_LOOP_H

#include "ir/chain.h"

typedef struct Action Action;
typedef LIST(Action *) Actions;

// A cell whose writes a GPU lists by element, and makes in order once all threads have ended.
typedef struct {
    Symbol *cell;
    bool is_checked;   // as in a Journal
    Expr *most_writes; // of one thread's point, or NULL if they must be counted first
} Scatter;

// A nest on a GPU. The host runs the serial indices and starts, for each of their values, a thread
// for each value of the parallel ones. With no parallel index there is one thread.
typedef struct {
    Symbols serial, parallel;
    Block body;
    LIST(Scatter) scatters;
    bool has_open_scratch; // the host cannot tell how much its one thread needs
    // The index of a sweep by fronts. `serial` is then a run's first element, its threads, and the
    // elements that each takes.
    const Symbol *swept;
} Launch;

static inline const Scatter *find_scatter(const Launch *launch, const Symbol *cell) {
    EACH_REF (scatter, launch->scatters)
        if (scatter->cell == cell)
            return scatter;
    return NULL;
}

// A nest in the tiles of a loop on a mesh.
typedef struct {
    const Mesh *mesh;
    int set;           // whose chunks it runs over, or -1 if it runs over their numbers
    int reads, writes; // how many relations away from its own chunk
} Placement;

// The statements of a stage as plain loops.
typedef struct {
    Block statements;
    Symbols cells; // that it writes, and that outlive it
    // The sizes of the outer loops whose ranges are known beforehand, and what one point costs.
    Exprs box;
    int bytes, flops, cost;
    bool has_inner_loops;
    // A threaded nest runs once for each chunk of `counts[0]` values: from chunk[0] to chunk[1].
    // A wavefront has `counts[1]` columns, and runs a band of rows from time chunk[2] to chunk[3].
    // In a sweep by fronts, chunk[2] tells whether the chunk lies within one front.
    Expr *counts[2];
    Symbol *chunk[4];
    int skew;
    Symbol *split,
        *split_set; // the index that is cut into chunks, and the set that it ran over, if any
    Placement *placement;
    bool splits_rows; // a chunk is a piece of a contiguous row
    Totals totals;
    int lane_bytes; // of its loops in lanes, if it has any
    Launch *launch; // if it runs on a GPU
} Nest;

Nest *nest_of_stage(Program *program, const Node *stage);
// A symbol for one end of a chunk of 0..count.
Symbol *chunk_bound(Expr *count);
int count_flops(const Contents *contents);

typedef enum {
    ACTION_SET,      // target = value, a scalar
    ACTION_ALLOCATE, // target gets a buffer with no content: its home's, if that is free
    ACTION_SHARE,    // target gets a second reference to source's buffer
    ACTION_MOVE,     // target gets source's reference
    ACTION_OWN,      // target's buffer becomes its own to write, by a copy if it is shared
    ACTION_RELEASE,  // target
    ACTION_NEST,     // nest
    ACTION_TILED,    // chain
    ACTION_LOOP,     // node, target (the counter), value (the count, or NULL), body
    ACTION_IF,       // value, body, otherwise
    ACTION_BREAK,
    ACTION_CALL, // node's callee and sizes; takes the references of `arguments`, and sets `results`
    ACTION_CHECK,   // node's condition and message
    ACTION_INSPECT, // results
} ActionKind;

struct Action {
    ActionKind kind;
    Span span;
    Symbol *target, *source;
    Expr *value;
    Nest *nest;
    Chain *chain;
    Actions body, otherwise;
    const Node *node;
    Symbols arguments, results;
    bool reports_progress; // a loop or chain that no other loop encloses
};

typedef struct {
    const Kernel *kernel;
    Symbols variables; // other than its parameters
    Actions body;
    Symbols results; // for the out and inout parameters, in order
} Procedure;

typedef struct LoopProgram {
    Program *program;
    LIST(Procedure *) procedures;
} LoopProgram;

#endif
