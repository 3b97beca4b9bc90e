// A chain of stages as generated code describes it, and the walker that runs it tile by tile.
#ifndef STN_CHAIN_H
#define STN_CHAIN_H

#include "lang/scalar_math.h"
#include "targets/runtime/axes.h"
#include "targets/runtime/generated.h"

typedef enum {
    STN_NO_RULE,
    STN_CONSTANT,
    STN_PERIODIC,
    STN_CLAMP,
    STN_MIRROR,
    STN_SYMMETRIC
} stn_rule;

// Of a block that the model chooses, or that has clocks.
enum { STN_MAX_DEPTH = 64 };

// Where a layer lies while a tile runs: in a whole field, or in a ring of `planes` planes.
typedef struct {
    intptr_t origin;
    int64_t plane_bytes, row_bytes;
    int64_t first, planes;
    bool streams; // whole blocks are stored past the cache
} stn_view;

// The address that the row's element 0 would have.
STN_INLINE void *stn_row(const stn_view *view, int64_t plane, int64_t row) {
    int64_t slot = plane - view->first;
    slot -= slot >= view->planes ? view->planes : 0;
    return (void *)(view->origin + slot * view->plane_bytes + row * view->row_bytes); // NOLINT
}

// Computes a group over a box. `operands` gives the view of each layer that it reads, then writes.
typedef void stn_group_body(const void *const *captured, const stn_view *views, const int *operands,
                            const stn_box *box, int64_t step, stn_scalar *totals);

// See ir/chain.h for these.

typedef struct {
    stn_type type;
    bool needs_margin;
    uint8_t rules[STN_AXES][2], ghost_width[STN_AXES];
    int64_t extent[STN_AXES];
    stn_scalar fill[STN_AXES][2];
} stn_layer;

typedef struct {
    int layer;
    int8_t low[STN_AXES], high[STN_AXES];
} stn_reach;

typedef struct {
    int layer, prior;
    bool can_stream;
} stn_result;

typedef struct {
    int64_t at[STN_AXES], number;
} stn_point;

typedef struct {
    int (*locate)(stn_context *context, const void *const *captured, int64_t number, int64_t *at);
    void (*visit)(const void *const *captured, int64_t number, int64_t step, void *element);
    int64_t count;
    const stn_point *points; // which the walker finds
} stn_probe;

// A source is a group with an empty box and a prior, and a receiver or a reduction writes nothing.
typedef struct {
    stn_group_body *blocks; // whole blocks of whole, aligned vectors
    stn_group_body *edges;  // any box
    int read_count, write_count;
    const stn_reach *reads;
    const stn_result *writes;
    int lanes, block[STN_LANE];
    int cost; // vector operations
    bool is_exact;
    int first_block_step;  // `blocks` is right only from this step on,
    stn_box box, interior; // and only in the interior
    stn_probe *probe;
} stn_group;

typedef struct {
    const stn_field *field;
    int input, output;
    int component[STN_MAX_RANK];
} stn_port;

// The readings of a loop's clocks at the start of the steps first..=end.
typedef struct {
    void (*tick)(const void *const *captured, int64_t step);
    int count;
    stn_scalar *readings;
    int64_t first, end;
} stn_clocks;

STN_INLINE stn_scalar *stn_clocks_at(const stn_clocks *clocks, int64_t step) {
    return clocks->readings + (step - clocks->first) * clocks->count;
}

typedef struct {
    int rank, layer_count, group_count, port_count;
    const stn_layer *layers;
    const stn_group *groups;
    const stn_port *ports;
    bool periodic[STN_AXES];
    bool uses_threads, reports_progress;
    stn_clocks *clocks; // optional
    const void *const *captured;
    stn_totals totals; // only in a chain of one step
} stn_chain;

// The forms that generated functions are written in.

#define STN_LOCATOR(name)                                                                          \
    static int name(STN_LOCAL stn_context *context, const void *const *captured,                   \
                    STN_LOCAL int64_t number, int64_t *at)

#define STN_VISITOR(name)                                                                          \
    static void name(const void *const *captured, STN_LOCAL int64_t number, int64_t step,          \
                     void *element)

#define STN_GROUP_BODY(name)                                                                       \
    static void name(const void *const *captured, const stn_view *views, const int *operands,      \
                     const stn_box *box, STN_LOCAL int64_t step, STN_LOCAL stn_scalar *totals)

// The private slots that the walker and the queue take.
enum {
    STN_SLOT_PLAN,
    STN_SLOT_FRAMES,
    STN_SLOT_RINGS,
    STN_SLOT_POINTS,
    STN_SLOT_TOTALS,
    STN_SLOT_QUEUE,
    STN_CHAIN_SLOTS
};

// The size of the last cache.
STN_INTERNAL int64_t stn_shared_cache_bytes(stn_context *context);

STN_INTERNAL int stn_run_chain(stn_context *context, const stn_chain *chain, int64_t steps,
                               stn_scalar *totals);

#endif
