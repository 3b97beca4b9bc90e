// Ranks: how fields are cut among them, and each one's share of a nest or a chain.
//
// A *dimension* is a class of axes that are cut alike. Where it is cut follows from an axis's
// length alone, so staggered fields and coarser levels need no rule of their own.
#ifndef STNC_IR_RANKS_H
#define STNC_IR_RANKS_H

#include "ir/chain.h"

// Both are NULL for a dimension of a grid.
typedef struct {
    Symbol *set;
    Space *points;    // of a sparse space whose rows are a set
    bool has_columns; // a stage runs down those of that space
} Dimension;

typedef struct {
    int dimension;
    Expr *length; // a size or a constant, that the cuts are made for
    int appeal;   // of a cut here; 0 if a stage reads far along the axis
} GridAxis;

// The decomposition that a call from the host runs under.
typedef struct {
    const Kernel *kernel;
    bool is_on_mesh;
    LIST(GridAxis) axes;
} KernelLayout;

struct Distribution {
    LIST(Dimension) dimensions;
    LIST(KernelLayout) layouts; // of the exported kernels, in order
    int site_count, halo_depth;
    // Why the program cannot be distributed, or NULL.
    const char *refusal, *mend;
    Span refused_at;
};

// An axis with a length in indices, or, given `space`, in positions among that space's points.
typedef struct {
    int dimension; // or -1
    Space *space;
    Expr *extent;
} CutAxis;

// The indices along an axis that are this rank's.
typedef struct {
    CutAxis axis;
    bool is_span; // loops run over just these; otherwise writes test their subscripts
    Symbol *from, *to;
} Stretch;

// In the order of stn_role, which explains them.
typedef enum {
    ROLE_HELD,
    ROLE_FETCHED,
    ROLE_COPIED,
    ROLE_PARTIAL,
    ROLE_LOGGED,
    ROLE_HALOED,
    ROLE_SCATTERED,
    ROLE_ASSIGNED,
    ROLE_MARKS,
    ROLE_GLOBAL_TABLE,
    ROLE_LOCAL_TABLE,
    ROLE_ROW_TABLE,
    ROLE_COUNT
} Role;

typedef struct {
    Symbol *name;  // in the nest or chain
    Symbol *field; // the variable, or NULL for marks or a table
    Role role;
    Op combiner;
    CutAxis source; // of a table
} Operand;

// A box of an operand that the stretches' indices may read, for each value of `indices`.
typedef struct {
    int operand;
    Symbols indices;
    Expr *condition;
    Expr *from[MAX_RANK], *to[MAX_RANK];
    bool in_rows[MAX_RANK]; // not in positions, along the points of a sparse space
} Need;

typedef LIST(Need) Needs;

typedef struct {
    int site;
    LIST(Stretch) stretches; // the spans come first
    LIST(Operand) operands;  // a chain's ports come first
    Needs needs;
    Totals totals;
} Share;

extern const char *const role_names[ROLE_COUNT];

bool field_is_cut(const Symbol *field);
// The axis that is cut along a set or its points, or -1.
int set_axis(const Symbol *field);
CutAxis cut_axis(const Symbol *field, int axis);
// The sparse space whose points the extent counts, or NULL.
Space *points_space(const Expr *extent);
// The number of the set's dimension, or -1.
int set_dimension(const Distribution *distribution, const Expr *size);
// The expressions of the share's needs.
Contents needs_contents(Arena *arena, const Share *share);

#endif
