// Inspectors for maps and sparse spaces; see ir/mesh.h.
//
// An inspector makes one table from the bindings and from other inspectors' tables. It runs when
// its table is first asked for, and the context keeps the result until the next bind.
#ifndef STN_MESH_H
#define STN_MESH_H

#include "lang/mesh_tables.h"
#include "targets/runtime/context.h"
#include "targets/runtime/team.h"

// Its rows are elements of the set `from`, and its entries of `to`; both -1 for a subset of a grid.
typedef struct {
    int space, rank, from, to;
} stn_relation;

typedef struct {
    int number; // in the module
    stn_numbering numbering;
    int slice_rows; // 1 unless it is sliced
    bool has_scatter;
    int set_count, relation_count;
    int sets[STN_MAX_MESH_SETS]; // indices of sizes
    stn_relation relations[STN_MAX_MESH_RELATIONS];
} stn_mesh;

// A mesh in one call of a kernel.
typedef struct {
    stn_context *context;
    const stn_mesh *mesh;
    const int64_t *sizes;
} stn_inspector;

typedef struct {
    stn_table_kind kind;
    int subject; // a set or a relation of the mesh
    int variant; // see stn_table_kind
    int lookup_count;
    const stn_lookup *lookups;
} stn_request;

// inspect.c

// Returns NULL, with the failure recorded, if the table cannot be made.
STN_INTERNAL const stn_field *stn_table(const stn_inspector *inspector, stn_request request);
// The table's elements, likewise.
STN_INTERNAL const void *stn_items(const stn_inspector *inspector, stn_table_kind kind, int subject,
                                   int variant);
// For generated code.
STN_INTERNAL int stn_inspect(stn_inspector inspector, stn_request request, stn_field *table);
// Gives a table memory that the context will own. A `width` of 0 makes it a vector.
STN_INTERNAL void *stn_make_table(const stn_inspector *inspector, stn_field *table, stn_type type,
                                  int64_t count, int64_t width);

// Each inspector fills `table`, and leaves any failure in the context.
typedef void stn_inspect_function(const stn_inspector *inspector, const stn_request *request,
                                  stn_field *table);

STN_INTERNAL stn_inspect_function stn_inspect_visits, stn_inspect_order,
    stn_inspect_rank;                                                     // order.c
STN_INTERNAL stn_inspect_function stn_inspect_levels, stn_inspect_fronts; // levels.c
STN_INTERNAL stn_inspect_function stn_inspect_lengths, stn_inspect_starts, stn_inspect_rows,
    stn_inspect_diagonal, stn_inspect_coordinates,
    stn_inspect_entries; // pack.c
STN_INTERNAL stn_inspect_function stn_inspect_chunks, stn_inspect_reach, stn_inspect_shares,
    stn_inspect_owned;                                   // chunks.c
STN_INTERNAL stn_inspect_function stn_inspect_stretches; // stretches.c

static inline int64_t stn_set_size(const stn_inspector *inspector, int set) {
    return inspector->sizes[inspector->mesh->sets[set]];
}

// The threads for an inspector's loop over so many items.
static inline int stn_inspector_threads(const stn_inspector *inspector, int64_t items) {
    return items > 1 << 16 ? stn_threads(inspector->context) : 1;
}

// graph.c

// The rows of a relation as they were bound, or of its inverse.
typedef struct {
    int from, to;
    const int64_t *start; // NULL for a map, whose rows have one width
    int64_t width;
    const int64_t *index;    // -1 for none
    const int64_t *position; // NULL if each entry is at its own
} stn_rows;

static inline int64_t stn_row_start(const stn_rows *rows, int64_t row) {
    return rows->start ? rows->start[row] : row * rows->width;
}

STN_INTERNAL stn_rows stn_rows_of(const stn_inspector *inspector, int relation, bool is_transposed);

// The elements of all sets, numbered one set after another, with each relation in both directions.
typedef struct {
    int64_t first[STN_MAX_MESH_SETS + 1];
    int arc_count;
    stn_rows arcs[2 * STN_MAX_MESH_RELATIONS];
    int64_t *owned[2 * STN_MAX_MESH_RELATIONS]; // the inverses of maps
} stn_graph;

STN_INTERNAL void stn_number_nodes(const stn_inspector *inspector, stn_graph *graph);
// Free it even if this fails.
STN_INTERNAL int stn_make_graph(const stn_inspector *inspector, stn_graph *graph);
STN_INTERNAL void stn_free_graph(stn_graph *graph);

// order.c. A stable sort of `count` items by their keys, which are below `range`. Returns a status.
STN_INTERNAL int stn_sort_by_key(stn_context *context, int32_t *items, int64_t count,
                                 const int32_t *keys, int64_t range);

// levels.c

// Fronts are counted in the sweep's direction.
typedef struct {
    const int32_t *starts;
    int64_t count;
    bool is_reverse;
} stn_fronts;

// The elements of one front, or of several narrow ones, which must then be taken in order.
typedef struct {
    int64_t from, to;
    bool is_one_front;
} stn_front_run;

static inline stn_size_range stn_front_elements(const stn_fronts *fronts, int64_t from,
                                                int64_t to) {
    return fronts->is_reverse ? (stn_size_range){fronts->starts[fronts->count - to],
                                                 fronts->starts[fronts->count - from]}
                              : (stn_size_range){fronts->starts[from], fronts->starts[to]};
}

static inline int64_t stn_front_width(const stn_fronts *fronts, int64_t front) {
    stn_size_range elements = stn_front_elements(fronts, front, front + 1);
    return elements.high - elements.low;
}

STN_INTERNAL int stn_find_fronts(stn_inspector inspector, bool is_reverse, stn_fronts *fronts);
// Moves `next` on, but not past `last`.
STN_INTERNAL stn_front_run stn_next_run(const stn_fronts *fronts, int64_t *next, int64_t last,
                                        int64_t wide);

#endif
