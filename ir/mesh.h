// Meshes: the sets that a stage or a loop relates through maps and sparse spaces.
//
// What the passes work out for a grid, inspectors work out for a mesh once the host has bound it.
// Their tables enter the IR as ordinary fields, so a packed row is a plain loop over two of them.
#ifndef STNC_IR_MESH_H
#define STNC_IR_MESH_H

#include "ir/walk.h"
#include "lang/mesh_tables.h"

// Its rows are elements of the mesh's set `from`, and its entries of `to`; both -1 for a subset.
typedef struct {
    Space *space;
    int from, to;
} Relation;

struct Mesh {
    int number; // in the program; kernels that need the same mesh share its tables
    stn_numbering numbering;
    bool is_sliced; // see STN_STARTS
    bool has_scatter;
    Symbols sets;
    LIST(Relation) relations;
};

struct Table {
    Mesh *mesh;
    stn_table_kind kind;
    int subject, variant;
    LIST(stn_lookup) lookups;
    Expr *work; // of an index that counts through it: the iterations of all its values together
};

// The program's mesh that equals this one.
Mesh *mesh_intern(Program *program, const Mesh *mesh);
// The number of the set that has this size, or -1.
int mesh_set(const Mesh *mesh, const Expr *size);
int mesh_relation(const Mesh *mesh, const Space *space);
// The first axis of a field that runs over one of the sets, or -1.
int mesh_axis(const Mesh *mesh, const Symbol *field);

// Its results are the table as a field, and the number of its rows but the last.
Node *node_inspect(Span span, Table table);
// The size of the set whose elements are the rows of a relation's table.
Expr *table_rows(const Table *table);
// "columns of `A` below the diagonal"
const char *table_text(Arena *arena, const Table *table);

// Whether whole rows are packed just as they were bound.
static inline bool keeps_layout(const Mesh *mesh) {
    return mesh->numbering == STN_AS_GIVEN && !mesh->is_sliced;
}

static inline bool reads_table(const Expr *expr, stn_table_kind kind) {
    return expr->kind == EXPR_READ && expr->count > 0 && expr->symbol->table &&
           expr->symbol->table->kind == kind;
}

static inline bool is_set_size(const Expr *size) {
    return expr_symbol(size) && size->symbol->is_set;
}

// The set over all of which the index runs, or NULL.
static inline Symbol *whole_set(const Symbol *index) {
    bool is_whole =
        range_is_box(index) && expr_equals(index->range.from, 0) && is_set_size(index->range.to);
    return is_whole ? index->range.to->symbol : NULL;
}

static inline bool reads_map(const Expr *expr) {
    return expr->kind == EXPR_READ && expr->count > 0 && expr->symbol->kind == SYMBOL_ENTRIES &&
           expr->symbol->space->is_map && !expr->has_rules;
}

#endif
