// The one table of operators and built-in functions: spelling, typing, meaning and C text.
#ifndef STNC_LANG_OPERATORS_H
#define STNC_LANG_OPERATORS_H

#include "lang/type.h"

typedef enum {
    OP_NONE, // as a combiner: plain assignment
    // Operators.
    OP_ADD, OP_SUB, OP_MUL, OP_DIV, OP_FLOOR_DIV, OP_MOD, OP_POW, OP_NEG, OP_PLUS,
    OP_EQ, OP_NE, OP_LT, OP_LE, OP_GT, OP_GE, OP_AND, OP_OR, OP_NOT,
    // Built-in functions.
    OP_ABS, OP_SIGN, OP_SQRT, OP_CBRT, OP_EXP, OP_LOG, OP_LOG2, OP_LOG10, OP_SIN, OP_COS, OP_TAN,
    OP_ASIN, OP_ACOS, OP_ATAN, OP_ATAN2, OP_SINH, OP_COSH, OP_TANH, OP_ERF, OP_HYPOT, OP_FLOOR,
    OP_CEIL, OP_ROUND, OP_ISNAN, OP_MIN, OP_MAX, OP_BITAND, OP_BITOR, OP_BITXOR, OP_SHL, OP_SHR,
    // Made by the compiler alone.
    OP_TRUNCATE,  // a float as an i64, saturating
    OP_FMA,       // a * b + c, rounded once where the processor can
    OP_HASH,      // one step of `random`
    OP_PERIODIC,  // these four bring an index into 0..extent by a boundary rule
    OP_CLAMP,
    OP_MIRROR,
    OP_SYMMETRIC,
    OP_COUNT
} Op;

// What an operator takes, and what it gives.
typedef enum {
    TYPING_NUMBER,  // numbers, promoted -> the same
    TYPING_FLOAT,   // numbers, as floats -> the same
    TYPING_INTEGER, // integers -> i64
    TYPING_TEST,    // numbers, promoted -> bool
    TYPING_LOGIC,   // bools -> bool
    TYPING_TO_INTEGER,
} Typing;

typedef struct {
    const char *name;
    int arity;
    Typing typing;
    // C text for i64 (or bool), f32 and f64 operands, which stand as $0, $1 and $2.
    const char *c_integer, *c_f32, *c_f64;
    Number (*evaluate)(Type operands, const Number *arguments);
} OpInfo;

extern const OpInfo op_info[OP_COUNT];

static inline bool op_is_builtin(Op op) {
    return op >= OP_ABS && op < OP_TRUNCATE;
}

// The built-in function of that name, or OP_NONE.
Op op_from_name(const char *name);
// Integer division by zero is the only way for an operator to fail.
bool op_divides_integers(Op op, Type operands);
// The value x with `x op y == y` for every y, for the operators that reductions use.
Number op_identity(Op op, Type type);

// Converts as a store does: floats round, and integers keep their low bits.
Number number_convert(Number value, Type from, Type to);

#endif
