// Operators and built-in functions. operators.def is their one table.
#ifndef STNC_LANG_OPERATORS_H
#define STNC_LANG_OPERATORS_H

#include "lang/type.h"

typedef enum {
    OP_NONE, // as a combiner: plain assignment
#define OPERATOR(id, ...) OP_##id,
#include "lang/operators.def"
    OP_COUNT
} Op;

// What an operator takes, and what it gives.
typedef enum {
    TYPING_NUMBER,     // numbers, promoted -> the same
    TYPING_FLOAT,      // numbers, as floats -> the same
    TYPING_INTEGER,    // integers -> i64
    TYPING_TEST,       // numbers, promoted -> bool
    TYPING_LOGIC,      // bools -> bool
    TYPING_TO_INTEGER, // a number -> i64
} Typing;

typedef struct {
    const char *name;
    int arity;
    Typing typing;
    const char *c_integer, *c_f32, *c_f64; // over the operands a, b and c
} OpInfo;

extern const OpInfo op_info[OP_COUNT];

static inline bool op_is_builtin(Op op) {
    return op >= OP_ABS && op <= OP_SHR;
}

static inline bool op_is_comparison(Op op) {
    return op >= OP_EQ && op <= OP_GE;
}

static inline bool op_is_boundary(Op op) {
    return op >= OP_PERIODIC && op <= OP_SYMMETRIC;
}

Type op_result_type(Op op, Type operands);
// The divisor of an integer division, and the extent under a boundary rule, must not be 0.
Number op_evaluate(Op op, Type operands, const Number arguments[3]);
// The value x with `x op y == y` for every y, for the operators that reductions use.
Number op_identity(Op op, Type type);

// Converts as a store does: floats round, and integers keep their low bits.
// A float never becomes an integer, nor a number a bool.
Number number_convert(Number value, Type from, Type to);
// The shortest decimal text that reads back as this float.
void number_format(char text[32], double value, Type type);

#endif
