// The checker's state, and the values that it computes with.
//
// The checker runs a program symbolically. A scalar is an IR expression; a field is a recipe that
// gives an expression for any indices; a function is a closure, and calling it inlines it.
#ifndef STNC_SEMA_CHECKER_H
#define STNC_SEMA_CHECKER_H

#include "ir/stage.h"
#include "lang/diagnostics.h"
#include "sema/name_map.h"

#include <setjmp.h>

typedef struct Checker Checker;
typedef struct Field Field;
typedef struct Function Function;
typedef struct Grid Grid;
typedef struct Namespace Namespace;
typedef struct Signature Signature;
typedef struct Snapshot Snapshot;
typedef struct Variable Variable;

typedef enum {
    VALUE_SCALAR,
    VALUE_FIELD, // with `grid` too, if it is a map or a sparse space
    VALUE_FUNCTION,
    VALUE_BUILTIN,
    VALUE_GRID,
    VALUE_KERNEL,
    // Only names are bound to these three; evaluating the name gives one of the above.
    VALUE_VARIABLE,
    VALUE_SNAPSHOT,
    VALUE_FAULTY, // its declaration had an error, so its uses need none of their own
} ValueKind;

typedef struct {
    ValueKind kind;
    Expr *scalar;
    Field *field;
    const Grid *grid;
    union {
        const Function *function;
        const char *builtin;
        Signature *kernel;
        Variable *variable;
        Snapshot *snapshot;
    };
} Value;

typedef LIST(Value) Values;

typedef struct {
    const char *name; // NULL if it is given by position
    Span span;
    Value value;
} Argument;

typedef LIST(Argument) Arguments;

// The axes of a field as the program indexes it.
typedef struct {
    int rank;
    Expr *extents[MAX_RANK]; // NULL along an axis that does not end
    // The axes from `space_axis` on run over this sparse space. In a row or column of the space,
    // `line` has the fixed indices.
    Space *space;
    int space_axis;
    Expr *line[MAX_RANK];
} Shape;

// The rule at one end of one axis: built in, or a stencil that sees `rank` axes from `axis` on.
typedef struct {
    End end;
    const Function *stencil;
    Arguments arguments;
    int axis, rank;
    Span span;
} Wall;

typedef struct {
    Wall at[MAX_RANK][2];
} Walls;

// A grid, map or sparse space, or the axes of a type.
struct Grid {
    const char *name;
    Shape shape;
    Walls walls;
    Space *space; // a map's or sparse space's own
};

typedef struct {
    const char *name;
    Span span;
    Value value;
    int frame; // of the scope that it was made in
} Binding;

// Immutable, so a closure keeps one by value.
typedef struct {
    const NameMap *locals; // name -> Binding
    Namespace *globals;
    int frame; // the number of enclosing functions; the names of each may hide those of the others
    int loops; // the enclosing loops and reductions
} Scope;

struct Function {
    const AstFunction *ast;
    Scope scope;
    const Function *overload; // another stencil of the same name
};

// The innermost `repeat`, as a `break` needs it.
typedef struct Loop Loop;

// Where the checker is. Whoever changes it puts it back.
typedef struct {
    Scope scope;
    Region *region; // takes new nodes
    Block *block;   // takes new statements; NULL between stages
    Loop *loop;
    const CallChain *calls;
    int call_depth;
    int depth; // of the checker's own recursion through expressions and fields
    bool in_forall, in_rule, in_var_rule;
    bool in_const;       // no loop can run, so every reduction is written out
    bool guarded;        // inside a stage, under a condition
    bool probing;        // only a type and a shape are wanted: what is emitted is thrown away
    bool declares_sizes; // in a parameter's extent, where an unknown name is a new size
    jmp_buf *recovery;
} Context;

// A read or write of a variable inside a stage.
typedef struct {
    Variable *variable;
    Expr *indices[MAX_RANK];
    int version;  // of the variable, as a read sees it
    int captured; // if a read sees a value that no write can change: when that was taken; else 0
    const Stmt *write;
    Span span;
    const CallChain *calls;
} Access;

struct Checker {
    Arena *arena;
    Diagnostics *diagnostics;
    Program *program;
    Context at;

    GHashTable *namespaces; // AstModule -> Namespace
    int searches;           // through those, so far
    GHashTable *sizes;      // name -> Symbol
    GHashTable *grid_sizes; // those that are visible everywhere
    Signature *kernel;      // being checked; NULL in a top-level declaration
    LIST(Signature *) kernels;
    LIST(const Grid *) grids; // and sparse spaces

    LIST(Variable *) outputs; // that this stage writes
    LIST(Access) accesses;    // in this stage
    int clock;                // ticks at each write, and gives versions their numbers
    int epoch;                // ticks at each statement of a kernel
    GHashTable *reads;        // remembers what fields gave

    int work;     // operations after inlining
    int failures; // errors, with their repeats
    bool is_too_large;
    const AstExpr *undeclared; // the latest target that was refused as no one's name
};

static inline Value scalar_value(Expr *scalar) {
    return (Value){.kind = VALUE_SCALAR, .scalar = scalar};
}

static inline Value field_value(Field *field) {
    return (Value){.kind = VALUE_FIELD, .field = field};
}

// Reports an error, with the calls that led to it, and abandons the statement or declaration.
G_NORETURN void fail(Checker *checker, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);
G_NORETURN void fail_with_help(Checker *checker, Span span, const char *help, const char *format,
                               ...) G_GNUC_PRINTF(4, 5);
// Abandons it after an error that is already reported.
G_NORETURN void give_up(Checker *checker);
// The place itself or, if it is in the standard library, the user's call that led there.
Span users_span(Span span, const CallChain *calls);
// Reports an error at that place, with the user's calls that led to it. `help` may be NULL.
void report_in_calls(Checker *checker, Span span, const CallChain *calls, const char *text,
                     const char *help);

// Whether the program is so large or so faulty that checking more of it would tell nothing new.
bool is_hopeless(const Checker *checker);
// Runs `work`, and returns false if it was abandoned, or not begun in a hopeless program.
bool attempt(Checker *checker, void (*work)(Checker *, const void *), const void *subject);
// Counts one operation, and refuses a program that inlining makes too large.
void count_operation(Checker *checker, Span span);
// Round each evaluation and read. They count it, and refuse formulas that nest too deep.
void descend(Checker *checker, Span span);
void ascend(Checker *checker);

// "a field", "a kernel", ...
const char *describe_value(Value value);

#endif
