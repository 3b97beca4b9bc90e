#include "lang/operators.h"

#include "lang/scalar_math.h"

#include <glib.h>

const OpInfo op_info[OP_COUNT] = {
    [OP_NONE] = {"", 0, TYPING_NUMBER, NULL, NULL, NULL},
#define OPERATOR(id, name, arity, typing, on_integers, on_f32, on_f64)                             \
    [OP_##id] = {name, arity, TYPING_##typing, #on_integers, #on_f32, #on_f64},
#include "lang/operators.def"
};

Type op_result_type(Op op, Type operands) {
    switch (op_info[op].typing) {
    case TYPING_TEST:
    case TYPING_LOGIC: return TYPE_BOOL;
    case TYPING_TO_INTEGER: return TYPE_I64;
    default: return operands;
    }
}

static Number integer_number(int64_t value) {
    return (Number){.i = value};
}

static Number float_number(double value) {
    return (Number){.f = value};
}

// A row of the table gives an integer or a float, and C's own type tells which.
// clang-format off
#define ROW(id, value)                                                                             \
    case OP_##id:                                                                                  \
        return _Generic((value), float: float_number, double: float_number,                        \
                        default: integer_number)(value);
// clang-format on

// NOLINTBEGIN(bugprone-branch-clone)
static Number evaluate_integers(Op op, int64_t a, int64_t b) {
    switch (op) {
#define OPERATOR(id, name, arity, typing, on_integers, on_f32, on_f64) ROW(id, on_integers)
#include "lang/operators.def"
    default: g_assert_not_reached();
    }
}

static Number evaluate_f32(Op op, float a, float b, float c) {
    switch (op) {
#define OPERATOR(id, name, arity, typing, on_integers, on_f32, on_f64) ROW(id, on_f32)
#include "lang/operators.def"
    default: g_assert_not_reached();
    }
}

static Number evaluate_f64(Op op, double a, double b, double c) {
    switch (op) {
#define OPERATOR(id, name, arity, typing, on_integers, on_f32, on_f64) ROW(id, on_f64)
#include "lang/operators.def"
    default: g_assert_not_reached();
    }
}
// NOLINTEND(bugprone-branch-clone)

Number op_evaluate(Op op, Type operands, const Number arguments[3]) {
    if (!type_is_float(operands))
        return evaluate_integers(op, arguments[0].i, arguments[1].i);
    if (operands == TYPE_F32)
        return evaluate_f32(op, (float)arguments[0].f, (float)arguments[1].f,
                            (float)arguments[2].f);
    return evaluate_f64(op, arguments[0].f, arguments[1].f, arguments[2].f);
}

Number op_identity(Op op, Type type) {
    bool is_float = type_is_float(type);
    if (op == OP_MIN)
        return is_float ? (Number){.f = INFINITY} : (Number){.i = type_info[type].max};
    if (op == OP_MAX)
        return is_float ? (Number){.f = -INFINITY} : (Number){.i = type_info[type].min};
    return number_convert((Number){.i = op == OP_MUL || op == OP_AND}, TYPE_I64, type);
}

Number number_convert(Number value, Type from, Type to) {
    bool from_float = type_is_float(from);
    switch (to) {
    case TYPE_F32: return (Number){.f = from_float ? (float)value.f : (float)value.i};
    case TYPE_F64:
    case TYPE_WEAK: return (Number){.f = from_float ? value.f : (double)value.i};
    case TYPE_U8: return (Number){.i = (uint8_t)value.i};
    case TYPE_I16: return (Number){.i = (int16_t)value.i};
    case TYPE_U16: return (Number){.i = (uint16_t)value.i};
    case TYPE_I32: return (Number){.i = (int32_t)value.i};
    default: return value;
    }
}

void number_format(char text[32], double value, Type type) {
    for (int digits = 6; digits <= 17; digits++) {
        char format[8];
        g_snprintf(format, sizeof format, "%%.%dg", digits);
        g_ascii_formatd(text, 32, format, value);
        Number again = {.f = g_ascii_strtod(text, NULL)};
        if (number_convert(again, TYPE_F64, type).f == value)
            return;
    }
}
