// The tables that inspectors make. The compiler and the runtime share these names.
#ifndef STN_MESH_TABLES_H
#define STN_MESH_TABLES_H

enum {
    STN_MAX_MESH_SETS = 8,
    STN_MAX_LOOKUP_RANK = 6,
    STN_MAX_MESH_RELATIONS = 8,
    STN_MAX_LOOKUPS = 128,
    STN_MAX_QUEUED_CAPTURES = 40,
    STN_SLICE_ROWS = 8,
    // The last axes of a field on a mesh are dense as far as they hold no more elements than this.
    STN_DENSE_ITEM = 32
};

typedef enum {
    STN_AS_GIVEN,
    STN_NEARBY,  // related elements get near numbers
    STN_IN_STEP, // the same, but related elements of the first set keep their order
} stn_numbering;

// Which entries of a row are packed, by the user's numbers of the column and the row.
typedef enum { STN_ALL, STN_BELOW, STN_UP_TO, STN_ABOVE, STN_FROM, STN_OFF_DIAGONAL } stn_filter;

// Added to a filter, for the columns of a sparse space in place of its rows.
enum { STN_TRANSPOSED = 8 };

// A point of a subset, relative to another. Beyond an end, each axis has a rule or no point.
typedef enum {
    STN_NO_FOLD,
    STN_FOLD_PERIODIC,
    STN_FOLD_CLAMP,
    STN_FOLD_MIRROR,
    STN_FOLD_SYMMETRIC
} stn_fold;

typedef struct {
    int offset[STN_MAX_LOOKUP_RANK];
    stn_fold fold[STN_MAX_LOOKUP_RANK];
} stn_lookup;

// All are in the mesh's own numbering unless they say otherwise.
typedef enum {
    // Of the mesh.
    STN_VISITS, // all sets' elements breadth first, unless the user's order is as good; then a
                // spare
    STN_LEVELS, // for each element of the first set, by the user's number: the number of its front
    STN_FRONTS, // where each run of independent elements of the first set starts
    STN_REACH,  // for each chunk, the last that it or one before it is related to
    // Of a set.
    STN_ORDER,  // the user's number of each element
    STN_RANK,   // the inverse
    STN_CHUNKS, // where each chunk starts; all sets have equally many
    // Of a sparse relation. The variant is a filter. A row's entries stay in the user's order.
    // Rows follow one another (CSR), unless the mesh is sliced. Each slice of rows then takes as
    // many lines as its longest has entries, and a line holds an entry of each (sliced ELL).
    STN_STARTS, // of each row's entries, or each slice's lines
    STN_LENGTHS,
    STN_COLUMNS,
    STN_VALUES,
    STN_ORIGINS,     // each entry's position in the space
    STN_DIAGONAL,    // it has no variant
    STN_COORDINATES, // the row and the column at each position, as given (COO); no variant
    // Of a map.
    STN_ENTRIES,
    STN_SHARES, // for each chunk of its target, where its list starts in the next table
    STN_OWNED,  // the rows that have an entry in that chunk, ascending
    // Of a subset. For each run of points in which all lookups move on by one: its first position,
    // its first indices, and the position that each lookup finds there, or -1.
    STN_STRETCHES,
    STN_TABLE_KINDS
} stn_table_kind;

#endif
