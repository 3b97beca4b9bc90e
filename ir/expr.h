// Scalar expressions and the symbols that they read. Both IRs use them.
//
// Expressions are immutable and interned: equal ones are the same pointer, so a formula is a graph
// in which each subexpression stands once. The constructors simplify only in ways that change no
// bit of any result.
#ifndef STNC_IR_EXPR_H
#define STNC_IR_EXPR_H

#include "lang/operators.h"
#include "lang/source.h"

typedef struct Expr Expr;
typedef struct Mesh Mesh;
typedef struct Program Program;
typedef struct Space Space;
typedef struct Stmt Stmt;
typedef struct Symbol Symbol;
typedef struct Table Table;

typedef LIST(Expr *) Exprs;
typedef LIST(Stmt *) Block;
typedef LIST(Symbol *) Symbols;

typedef enum {
    SYMBOL_SIZE,    // one for each name in the program; a call gives it the callee's value
    SYMBOL_VALUE,   // a scalar or field that is defined once and never changes
    SYMBOL_COUNTER, // of a `repeat` between stages
    SYMBOL_INDEX,   // of a loop inside a stage
    SYMBOL_CELL,    // memory that one stage changes: an output in the making, or a private variable
    SYMBOL_TABLE,   // constant data
    SYMBOL_ENTRIES, // of a map, or the values of a sparse space
    SYMBOL_POINTS,  // the number of points in a sparse space
} SymbolKind;

// The values that an index or counter takes: from, from + step, ... below `to`.
// Along a sparse space it takes only those at which `line` is one of the space's points.
typedef struct {
    Expr *from, *to, *step;
    bool reverse;
    Expr *guard; // optional: unless it holds, the range is empty and the rest is not evaluated
    Space *space;
    Expr *line[MAX_RANK]; // the fixed indices, with NULL for this one
    Symbol *position;     // of the current point among the space's points
} Range;

struct Symbol {
    Program *program;
    SymbolKind kind;
    const char *name;
    int id; // unique in the program, and ascending in order of creation
    Type type;
    int rank;
    Expr *extents[MAX_RANK];
    int cut[MAX_RANK];   // field: 1 + the dimension along which ranks cut each axis, or 0
    Range range;         // index, counter; for a value, optional bounds
    Symbol *set;         // index, map entries: the size of the set that they are elements of
    Space *space;        // entries, points
    const Table *table;  // value: an inspector's; index: what makes its values independent
    const Number *data;  // table, in row-major order
    int home;            // value: 1 + the parameter whose variable it is a value of, or 0
    bool is_argument;    // value: a kernel's parameter
    bool is_set;         // size
    Expr *default_value; // size
};

// What a read gives beyond one end of one axis.
typedef enum {
    RULE_NONE,
    RULE_CONSTANT,
    RULE_PERIODIC,
    RULE_CLAMP,
    RULE_MIRROR,
    RULE_SYMMETRIC,
    RULE_COUNT
} Rule;

typedef struct {
    Rule rule;
    Expr *fill; // for RULE_CONSTANT
} End;

typedef struct {
    End ends[MAX_RANK][2]; // low, high
} Boundary;

// The calls through which a place in a function was reached, innermost first.
typedef struct CallChain {
    Span span;
    const char *name;
    const struct CallChain *caller;
} CallChain;

typedef enum { SITE_READ, SITE_WRITE, SITE_OFF_SPACE, SITE_DIVISOR, SITE_STEP } SiteKind;

// The place in the program that a check guards.
typedef struct {
    SiteKind kind;
    Span span;
    const CallChain *calls;
    const char *name; // of the field
    int axis;
    bool in_rule;                   // never a compile error
    const struct Field *lacks_rule; // sema's field, if a boundary rule on it would mend a failure
    Span origin; // of the check itself; for one in the standard library, `span` is the user's call
} Site;

typedef enum {
    EXPR_CONSTANT,
    EXPR_READ,    // symbol[operands]. A field without indices is the whole field, as an argument.
    EXPR_OP,      // the operands have one type
    EXPR_CONVERT, // as a store does
    EXPR_SELECT,  // condition, then, else; evaluates one branch
    EXPR_CHECK,   // value, condition, extent: the value, or a failure at `site`
    EXPR_FIND,    // the position of the point `operands` in `space`, or -1
    EXPR_BLOCK,   // runs `body`, which changes only what it declares, and gives its one operand
} ExprKind;

struct Expr {
    ExprKind kind;
    Type type;
    Op op;
    Number value;
    Symbol *symbol;
    Space *space;
    const Site *site;
    Block body;
    // A read with rules has, after its indices, an operand for the fill at each end of each axis.
    bool has_rules;
    uint8_t rules[MAX_RANK][2];
    int count;
    Expr **operands;

    // Derived.
    Program *program;
    int id;           // operands have lower ones
    Symbols varying;  // the indices and cells that it depends on, by ascending id
    bool reads_field; // or a cell, a map or a sparse space
    bool can_fail;    // holds a check
    bool has_block;
    int64_t least, most; // bounds of an integer or bool
};

extern const char *const rule_names[RULE_COUNT];

Symbol *symbol_new(Program *program, SymbolKind kind, const char *name, Type type);
// A symbol with the name, type, shape and home of another.
Symbol *symbol_like(const Symbol *model, SymbolKind kind);
// An index over from..to, in steps of 1.
Symbol *index_new(const char *name, Expr *from, Expr *to);
// Its range is dense, has a constant step, and can be evaluated before its stage.
bool range_is_fixed(const Symbol *index);
// The same, with a step of 1.
bool range_is_box(const Symbol *index);
// The number of values in a dense range; 0 or less if it is empty.
Expr *range_count(const Range *range);
// The same, but never negative.
Expr *range_size(const Range *range);
// The same as a number, 0 if it is empty, or -1 if it is no constant.
int64_t range_constant_count(const Range *range);
// The value that a range with a constant count takes after so many steps.
Expr *range_nth(const Range *range, int64_t steps);
bool symbols_contain(Symbols symbols, const Symbol *symbol);
// Appends the symbol unless it is there. Returns whether it was new.
bool symbols_add(Symbols *symbols, Symbol *symbol);

Expr *expr_constant(Program *program, Type type, Number value);
Expr *expr_integer(Program *program, int64_t value);
Expr *expr_bool(Program *program, bool value);
// A small whole number in any type.
Expr *expr_number(Program *program, Type type, int64_t value);
// A scalar, or a whole field.
Expr *expr_of(Symbol *symbol);
// `boundary` may be NULL. Where an end has no rule, the index must not pass it.
Expr *expr_read(Symbol *symbol, Expr *const *indices, const Boundary *boundary);
// Converts the operands as the operator's typing says. Those past its arity are NULL.
Expr *expr_op(Op op, Expr *a, Expr *b, Expr *c);
Expr *expr_convert(Expr *value, Type type);
Expr *expr_select(Expr *condition, Expr *then, Expr *otherwise);
Expr *expr_check(Expr *value, Expr *condition, Expr *extent, const Site *site);
Expr *expr_find(Space *space, Expr *const *indices);
Expr *expr_block(Block body, Expr *result);
// The same kind of expression over other operands.
Expr *expr_rebuild(Expr *expr, Expr *const *operands);

static inline Expr *expr_binary(Op op, Expr *a, Expr *b) {
    return expr_op(op, a, b, NULL);
}

static inline Expr *expr_unary(Op op, Expr *a) {
    return expr_op(op, a, NULL, NULL);
}

static inline Expr *expr_offset(Expr *a, int64_t offset) {
    return expr_binary(OP_ADD, a, expr_integer(a->program, offset));
}

// 0 <= index < extent
Expr *expr_inside(Expr *index, Expr *extent);

static inline bool expr_is_constant(const Expr *expr) {
    return expr->kind == EXPR_CONSTANT;
}

// For integers and bools.
static inline bool expr_equals(const Expr *expr, int64_t value) {
    return expr_is_constant(expr) && !type_is_float(expr->type) && expr->value.i == value;
}

static inline bool expr_is_op(const Expr *expr, Op op) {
    return expr->kind == EXPR_OP && expr->op == op;
}

// The symbol that the expression is nothing but, or NULL.
static inline Symbol *expr_symbol(const Expr *expr) {
    return expr->kind == EXPR_READ && expr->count == 0 ? expr->symbol : NULL;
}

static inline bool expr_is_field(const Expr *expr) {
    return expr_symbol(expr) && expr->symbol->rank > 0;
}

static inline Expr *expr_unchecked(Expr *expr) {
    while (expr->kind == EXPR_CHECK)
        expr = expr->operands[0];
    return expr;
}

// Has one value throughout a stage.
static inline bool expr_is_closed(const Expr *expr) {
    return expr->varying.count == 0;
}

// An integer operation that is defined only thanks to a check or a guard round it.
bool expr_may_divide_by_zero(const Expr *expr);
bool expr_reads_cell(const Expr *expr);
// Whether a read may pass either end of that axis.
static inline bool read_has_rule(const Expr *read, int axis) {
    return read->rules[axis][0] != RULE_NONE || read->rules[axis][1] != RULE_NONE;
}

// The ends that a read may pass, with their rules.
Boundary read_boundary(const Expr *read);
// The same read, with its rules written out as choices and folded indices.
Expr *read_without_rules(const Expr *read);
// The constant that a read gives beyond such a wall, and otherwise `value`.
Expr *read_or_fill(const Expr *read, Expr *value);
// The index that a read comes to after one axis's rules, other than constants, are applied.
Expr *boundary_fold(const End ends[2], Expr *index, Expr *extent);
// Whether an index is beyond the low (0) or the high (1) end.
Expr *boundary_beyond(int end, Expr *index, Expr *extent);

#endif
