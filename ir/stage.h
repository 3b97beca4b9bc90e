// The stage IR: what a program means.
//
// A kernel is a tree of regions. Between stages every scalar and field is defined once; inside a
// stage, statements change cells, whose last content becomes the stage's results.
#ifndef STNC_IR_STAGE_H
#define STNC_IR_STAGE_H

#include "ir/expr.h"
#include "lang/ast.h"

typedef struct Chain Chain;
typedef struct Distribution Distribution;
typedef struct Kernel Kernel;
typedef struct Node Node;

// Literal text, or a scalar to show.
typedef struct {
    const char *text;
    Expr *value;
} MessagePart;

typedef LIST(MessagePart) Message;

// A cell whose writes inside a `forall` are noted in a journal until that `forall` ends.
typedef struct {
    Symbol *cell;
    bool deferred; // they take effect only then, so reads meanwhile see old values
    bool checked;  // a plain write that meets another iteration's write is a failure
} Journal;

typedef enum {
    STMT_LOOP,    // indices, ordered, journals, body
    STMT_IF,      // value, body, otherwise
    STMT_DECLARE, // a private cell: `value` fills it, or is a field to copy, or is NULL
    STMT_WRITE,   // cell[subscripts] combiner= value
    STMT_BREAK,   // leaves the loop whose first index is `cell`
    STMT_REQUIRE, // value, message
    STMT_POINT,   // subscripts: adds a point to the sparse space that is being derived
} StmtKind;

struct Stmt {
    StmtKind kind;
    Span span;
    Symbols indices; // outermost first
    bool ordered;    // otherwise no iteration depends on another
    bool is_vector;  // its iterations may run in the lanes of a vector
    bool in_lanes;   // they do, by the compiler's own code; see lanes.h
    LIST(Journal) journals;
    Block body, otherwise;
    Symbol *cell;
    Exprs subscripts;
    bool starts_pair; // this write and the next can be one; see passes/lanes/terms.c
    Op combiner;
    Expr *value; // of a write: in the cell's type, or the type that it is combined in
    Message message;
};

typedef struct {
    Symbol *cell, *result;
    Expr *prior; // the cell's first content; NULL if the stage writes all of it before any read
} Output;

typedef LIST(Node *) Nodes;

typedef struct {
    Nodes nodes;
    Exprs results;
    bool breaks; // ends in a `break` on every path, and so has no results
} Region;

typedef enum {
    NODE_LET,     // results[0] = value
    NODE_STAGE,   // outputs, statements
    NODE_REPEAT,  // value (the count, or NULL), counter, carried = arguments, body, results
    NODE_BRANCH,  // value, body, otherwise, results
    NODE_BREAK,   // arguments: the results of the innermost repeat
    NODE_CALL,    // callee, sizes = size_values, arguments, results (its out and inout parameters)
    NODE_REQUIRE, // value, message, on_arguments
    NODE_INSPECT, // results; see node_inspect
} NodeKind;

struct Node {
    NodeKind kind;
    Span span;
    Expr *value;
    Exprs arguments;
    Symbols results;
    LIST(Output) outputs;
    Block statements;
    Symbol *counter;
    Symbols carried;
    Region body, otherwise;
    Kernel *callee;
    Symbols sizes; // the callee's other sizes keep the caller's values
    Exprs size_values;
    Message message;
    bool on_arguments; // the compiler's own condition on shapes and sizes
    Mesh *mesh;        // that a repeat runs on
    Chain *chain; // the tiled schedule of this node and some that follow, once a pass finds one
};

typedef struct {
    const char *name, *doc;
    Intent intent;
    Symbol *symbol;      // a size, if the parameter gives one
    Type type;           // as declared
    Expr *default_value; // optional
} Parameter;

struct Kernel {
    Program *program;
    const char *name, *doc;
    Span span;
    bool exported;
    LIST(Parameter) parameters;
    Symbols sizes; // all that it, its callees and its spaces need
    LIST(Space *) spaces;
    Region body; // its results are the out and inout parameters, in order
};

// A map, or a sparse space.
struct Space {
    const char *name, *doc;
    int index; // in the program
    bool is_map, optional;
    bool is_matrix; // sparse, with rows and columns: no mask over a grid
    int rank;
    Expr *extents[MAX_RANK];
    Symbol *entries; // NULL for a sparse space without values
    Symbol *points;  // sparse
    Kernel *derive;  // optional
};

struct Program {
    Arena *arena;
    GHashTable *interned;
    int symbol_count, expr_count;
    Symbols sizes, tables;
    LIST(Space *) spaces;
    LIST(Kernel *) kernels;
    LIST(Mesh *) meshes;
    Distribution *distribution; // if it runs on ranks
};

Program *program_new(Arena *arena);
// Such a kernel runs on the host while the spaces are being prepared.
bool kernel_derives_space(const Kernel *kernel);

Stmt *stmt_write(Span span, Symbol *cell, Expr *const *subscripts, Op combiner, Expr *value);
// What a write leaves in its element.
Expr *stmt_stored_value(const Stmt *write);
Node *node_let(Span span, Symbol *result, Expr *value);
// A stage that defines `result` at each point of its shape, over the given indices.
Node *stage_of_formula(Span span, Symbol *result, Symbols indices, Expr *value);
// For the axes of a field whose indices the program does not name.
const char *const *usual_index_names(int rank);
// An index over each axis of a field.
Symbols indices_over(const Symbol *field);
// The indices as expressions.
Exprs exprs_of(Arena *arena, Symbols symbols);

// The failure of a check in words, with a %lld each for the index and the extent where it has them.
const char *site_format(Arena *arena, const Site *site);
// "file:line"
const char *span_place(Arena *arena, Span span);

#endif
