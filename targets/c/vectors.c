#include "targets/c/vectors.h"

#include "ir/lanes.h"
#include "targets/c/scalars.h"

static int lane_bytes(const Lanes *lanes) {
    return lanes->bytes ? lanes->bytes : 8;
}

static const char *integers(Lanes *lanes, int bytes, bool is_signed) {
    return text(lanes->writer, "v%c%d", is_signed ? 'i' : 'u', 8 * bytes);
}

const char *vector_type(Lanes *lanes, Type type) {
    return type == TYPE_F32      ? "vf32"
           : type_is_float(type) ? "vf64"
                                 : integers(lanes, lane_bytes(lanes), true);
}

// As it lies in memory.
const char *stored_type(Lanes *lanes, Type type) {
    return type_is_float(type) ? vector_type(lanes, type)
                               : integers(lanes, type_info[type].bytes, type_info[type].min < 0);
}

// Gives signed integers of `to` bytes. Only the lanes' own width is ever widened to.
static const char *resize_from(Lanes *lanes, const char *value, bool is_signed, int from, int to) {
    Writer *writer = lanes->writer;
    if (from == to)
        return is_signed ? value : text(writer, "(vi%d)%s", 8 * to, value);
    if (!lanes->bytes)
        return text(writer, "STN_CONVERT(vi%d, %s)", 8 * to, value);
    if (from > to)
        return text(writer, "STN_NARROW(i%d, i%d, %s)", 8 * from, 8 * to, value);
    return text(writer, "STN_WIDEN(%c%d, i%d, %s)", is_signed ? 'i' : 'u', 8 * from, 8 * to, value);
}

static const char *resize(Lanes *lanes, const char *value, int from, int to) {
    return resize_from(lanes, value, true, from, to);
}

const char *from_stored(Lanes *lanes, Type type, const char *value) {
    if (type_is_float(type))
        return value;
    value = resize_from(lanes, value, type_info[type].min < 0, type_info[type].bytes,
                        lane_bytes(lanes));
    return type == TYPE_BOOL ? text(lanes->writer, "(%s)(%s != 0)", vector_type(lanes, type), value)
                             : value;
}

static const char *to_stored(Lanes *lanes, Type type, const char *value) {
    if (type_is_float(type))
        return value;
    if (type == TYPE_BOOL)
        value = text(lanes->writer, "(%s & 1)", value);
    return text(lanes->writer, "(%s)%s", stored_type(lanes, type),
                resize(lanes, value, lane_bytes(lanes), type_info[type].bytes));
}

static const char *index_name(const Lanes *lanes) {
    return name_of(lanes->index);
}

const char *vector_load(Lanes *lanes, Type type, const char *from, bool is_partial) {
    return from_stored(lanes, type,
                       text(lanes->writer,
                            is_partial ? "STN_LOAD_PART(%s, %s, count)" : "STN_LOAD(%s, %s)",
                            stored_type(lanes, type), from));
}

void print_vector_store(Lanes *lanes, const char *to, Type type, const char *value,
                        const char *streams) {
    const char *stored = to_stored(lanes, type, value);
    if (lanes->is_edge)
        line(lanes->writer, "STN_STORE_PART(%s, %s, count, %s);", stored_type(lanes, type), to,
             stored);
    else if (streams)
        line(lanes->writer, "STN_STREAM(%s, %s, %s, %s);", stored_type(lanes, type), streams, to,
             stored);
    else
        line(lanes->writer, "STN_STORE(%s, %s, %s);", stored_type(lanes, type), to, stored);
}

static int bytes_of(const Lanes *lanes, Type type) {
    return type_is_float(type) ? type_info[type].bytes : lane_bytes(lanes);
}

// `mask` is as wide as the values.
static const char *blend(Lanes *lanes, Type type, const char *mask, const char *a, const char *b) {
    return text(lanes->writer, "STN_SELECT(%s, %s, %s, %s)",
                integers(lanes, bytes_of(lanes, type), true), mask, a, b);
}

// A comparison of two values of that type, as a mask of their width.
static const char *compare(Lanes *lanes, Type type, const char *a, const char *sign,
                           const char *b) {
    return text(lanes->writer, "(%s)(%s %s %s)", integers(lanes, bytes_of(lanes, type), true), a,
                sign, b);
}

static const char *to_float(Lanes *lanes, Type type, const Expr *operand, const char *value) {
    bool fills_lanes = type_info[type].bytes == 8 && lanes->bytes;
    if (operand->type == TYPE_F32 && fills_lanes)
        return text(lanes->writer, "stn_hf32_widen(%s)", value);
    // Few processors convert 64-bit integers in vectors.
    if (!type_is_float(operand->type) && operand->least >= INT32_MIN &&
        operand->most <= INT32_MAX) {
        value = resize(lanes, value, lane_bytes(lanes), 4);
        if (fills_lanes)
            return text(lanes->writer, "STN_TO_F64(%s)", value);
    }
    return text(lanes->writer, "STN_CONVERT(%s, %s)", vector_type(lanes, type), value);
}

static const char *convert(Lanes *lanes, const Expr *expr) {
    const Expr *operand = expr->operands[0];
    const char *value = print_vector(lanes, expr->operands[0]);
    if (operand->type == TYPE_BOOL)
        value = text(lanes->writer, "(-%s)", value);
    if (type_is_float(expr->type))
        return to_float(lanes, expr->type, operand, value);
    bool fits =
        operand->least >= type_info[expr->type].min && operand->most <= type_info[expr->type].max;
    return fits ? value : from_stored(lanes, expr->type, to_stored(lanes, expr->type, value));
}

static const char *each_lane(Lanes *lanes, const Expr *expr, const char *const *operands) {
    const char *elements[3] = {"", "", ""};
    for (int i = 0; i < expr->count; i++)
        elements[i] = text(
            lanes->writer,
            type_is_float(expr->operands[i]->type) ? "%s[lane]" : "(int64_t)%s[lane]", operands[i]);
    return text(lanes->writer, "STN_EACH_LANE(%s, %s)", vector_type(lanes, expr->type),
                operator_text(lanes->writer, expr, elements));
}

// A call of a function of vector_math.h.
static const char *float_call(Lanes *lanes, Type type, const char *function,
                              const char *arguments) {
    bool is_half_width = type_info[type].bytes < lanes->bytes;
    return text(lanes->writer, "stn_%s_%s(%s)", is_half_width ? "hf32" : vector_type(lanes, type),
                function, arguments);
}

static const char *extreme(Lanes *lanes, Op op, Type type, const char *a, const char *b) {
    if (type_is_float(type) && lanes->bytes)
        return float_call(lanes, type, op_info[op].name, text(lanes->writer, "%s, %s", a, b));
    const char *first = compare(lanes, type, a, op == OP_MIN ? "<" : ">", b);
    if (type_is_float(type))
        first = text(lanes->writer, "%s | %s", first, compare(lanes, type, a, "!=", a));
    return blend(lanes, type, first, a, b);
}

// The name that vector_math.h has for an operator, or NULL.
static const char *float_function(Op op) {
    switch (op) {
    case OP_POW: return "pow";
    case OP_ABS:
    case OP_SIGN:
    case OP_FLOOR:
    case OP_CEIL:
    case OP_ROUND:
    case OP_SQRT:
    case OP_FMA:
    case OP_EXP:
    case OP_LOG:
    case OP_LOG2:
    case OP_LOG10:
    case OP_SIN:
    case OP_COS:
    case OP_TANH: return op_info[op].name;
    default: return NULL;
    }
}

static const char *float_operator(Lanes *lanes, const Expr *expr, const char *const *operands) {
    Writer *writer = lanes->writer;
    if (expr->op <= OP_DIV || expr->op == OP_NEG)
        return operator_text(writer, expr, operands);
    const char *function = float_function(expr->op);
    if (!function || !lanes->bytes)
        return each_lane(lanes, expr, operands);
    const char *arguments = operands[0];
    for (int i = 1; i < expr->count; i++)
        arguments = text(writer, "%s, %s", arguments, operands[i]);
    return float_call(lanes, expr->type, function, arguments);
}

// Integers wrap, which in C only unsigned ones may.
static const char *wrapping(Lanes *lanes, const char *a, const char *sign, const char *b) {
    const char *type = integers(lanes, lane_bytes(lanes), false);
    return text(lanes->writer, "(%s)((%s)%s %s (%s)%s)", vector_type(lanes, TYPE_I64), type, a,
                sign, type, b);
}

static bool is_power_of_two(int64_t positive) {
    return (positive & (positive - 1)) == 0;
}

static bool divides_in_f64(const Expr *expr) {
    const int64_t limit = INT64_C(1) << 49;
    return expr->least > -limit && expr->most < limit;
}

static const char *quotient(Lanes *lanes, const Expr *division, const char *a) {
    Writer *writer = lanes->writer;
    int64_t divisor = division->operands[1]->value.i;
    if (is_power_of_two(divisor))
        return text(writer, "(%s >> %d)", a, __builtin_ctzll((uint64_t)divisor));
    if (lanes->bytes == 8 && divides_in_f64(division->operands[0]) &&
        divides_in_f64(division->operands[1]))
        return text(writer, "STN_DIVIDE_IN_F64(%s, %" G_GINT64_FORMAT ")", a, divisor);
    return text(writer, "STN_DIVIDE(%d, %s, %" G_GINT64_FORMAT ")", 8 * lane_bytes(lanes), a,
                divisor);
}

// `//` and `%`.
static const char *divide(Lanes *lanes, const Expr *expr, const char *const *operands) {
    const Expr *divisor = expr->operands[1];
    if (!expr_is_constant(divisor) || divisor->value.i <= 0)
        return each_lane(lanes, expr, operands);
    if (expr->op == OP_FLOOR_DIV)
        return quotient(lanes, expr, operands[0]);
    if (is_power_of_two(divisor->value.i))
        return text(lanes->writer, "%s & (%s - 1)", operands[0], operands[1]);
    return wrapping(lanes, operands[0], "-",
                    wrapping(lanes, quotient(lanes, expr, operands[0]), "*", operands[1]));
}

// A call of one of the macros of vector_integers.h.
static const char *integer_macro(Lanes *lanes, const char *name, const Expr *expr,
                                 const char *const *operands) {
    return text(lanes->writer, "%s(%d, %s%s%s)", name, 8 * lane_bytes(lanes), operands[0],
                expr->count > 1 ? ", " : "", operands[1]);
}

static const char *integer_operator(Lanes *lanes, const Expr *expr, const char *const *operands) {
    Writer *writer = lanes->writer;
    switch (expr->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: return wrapping(lanes, operands[0], op_info[expr->op].name, operands[1]);
    case OP_NEG: return wrapping(lanes, "{0}", "-", operands[0]);
    case OP_FLOOR_DIV:
    case OP_MOD: return divide(lanes, expr, operands);
    case OP_NOT: return text(writer, "~%s", operands[0]);
    case OP_BITAND:
    case OP_BITOR:
    case OP_BITXOR: return operator_text(writer, expr, operands);
    case OP_ABS: return integer_macro(lanes, "STN_ABS", expr, operands);
    case OP_SIGN: return integer_macro(lanes, "STN_SIGN", expr, operands);
    case OP_SHL: return integer_macro(lanes, "STN_SHL", expr, operands);
    case OP_SHR: return integer_macro(lanes, "STN_SHR", expr, operands);
    case OP_HASH: return integer_macro(lanes, "STN_HASH", expr, operands);
    default: return each_lane(lanes, expr, operands);
    }
}

static const char *lane_test(Lanes *lanes, Op op, Expr *bound) {
    const char *type = vector_type(lanes, TYPE_BOOL);
    return compare(lanes, TYPE_BOOL, text(lanes->writer, "STN_LANE_NUMBERS(%s)", type),
                   op_info[op].name,
                   text(lanes->writer, "STN_SPLAT(%s, stn_lane_of(%s, %s))", type,
                        print_scalar(lanes->writer, bound), index_name(lanes)));
}

static const char *apply(Lanes *lanes, Expr *expr) {
    Op op = expr->op;
    Expr *bound = NULL;
    if (as_index_test(lanes->index, expr, &op, &bound) && !varies_in_lanes(lanes->index, bound))
        return lane_test(lanes, op, bound);
    op = expr->op;
    const char *operands[3] = {"", "", ""};
    for (int i = 0; i < expr->count; i++)
        operands[i] = print_vector(lanes, expr->operands[i]);
    Type type = expr->operands[0]->type;
    if (op_is_comparison(op) || op == OP_ISNAN)
        return resize(lanes,
                      compare(lanes, type, operands[0], op == OP_ISNAN ? "!=" : op_info[op].name,
                              operands[op != OP_ISNAN]),
                      bytes_of(lanes, type), lane_bytes(lanes));
    if (op == OP_MIN || op == OP_MAX)
        return extreme(lanes, op, expr->type, operands[0], operands[1]);
    return type_is_float(expr->type) ? float_operator(lanes, expr, operands)
                                     : integer_operator(lanes, expr, operands);
}

static const char *choose(Lanes *lanes, const Expr *expr) {
    const char *condition = print_vector(lanes, expr->operands[0]);
    const char *then = print_vector(lanes, expr->operands[1]);
    const char *otherwise = print_vector(lanes, expr->operands[2]);
    return blend(lanes, expr->type,
                 resize(lanes, condition, lane_bytes(lanes), bytes_of(lanes, expr->type)), then,
                 otherwise);
}

static const char *compute(Lanes *lanes, Expr *expr) {
    const char *type = vector_type(lanes, expr->type);
    if (expr_symbol(expr) == lanes->index)
        return text(lanes->writer, "STN_SPLAT(%s, %s) + STN_LANE_NUMBERS(%s)", type,
                    index_name(lanes), type);
    const char *fetched = lanes->fetch(lanes, expr);
    if (fetched)
        return fetched;
    switch (expr->kind) {
    case EXPR_CONVERT: return convert(lanes, expr);
    case EXPR_SELECT: return choose(lanes, expr);
    default: return apply(lanes, expr);
    }
}

const char *print_vector(Lanes *lanes, Expr *expr) {
    Writer *writer = lanes->writer;
    const char *type = vector_type(lanes, expr->type);
    if (!varies_in_lanes(lanes->index, expr))
        return text(writer, expr->type == TYPE_BOOL ? "STN_SPLAT(%s, -%s)" : "STN_SPLAT(%s, %s)",
                    type, print_scalar(writer, expr));
    const char *name = g_hash_table_lookup(writer->known, expr);
    if (name)
        return name;
    const char *value = compute(lanes, expr);
    name = fresh_name(writer, "v");
    line(writer, "const %s %s = %s;", type, name, value);
    remember(writer, expr, name);
    return name;
}

void start_total(Lanes *lanes, const Total *total, const char *partial) {
    const char *type = vector_type(lanes, total->cell->type);
    line(lanes->writer, "%s %s = STN_SPLAT(%s, %s);", type, partial, type,
         print_scalar(lanes->writer, total_identity(total)));
}

void add_to_total(Lanes *lanes, const Total *total, const char *partial, const char *value) {
    Writer *writer = lanes->writer;
    Type type = total->cell->type;
    Op op = total->combiner;
    const char *combined = op == OP_MIN || op == OP_MAX ? extreme(lanes, op, type, partial, value)
                           : type_is_float(type)
                               ? text(writer, "%s %s %s", partial, op_info[op].name, value)
                               : wrapping(lanes, partial, op_info[op].name, value);
    if (lanes->is_edge) {
        const char *numbers = integers(lanes, bytes_of(lanes, type), true);
        const char *exists = compare(lanes, type, text(writer, "STN_LANE_NUMBERS(%s)", numbers),
                                     "<", text(writer, "STN_SPLAT(%s, count)", numbers));
        combined = blend(lanes, type, exists, combined, partial);
    }
    line(writer, "%s = %s;", partial, combined);
}

void finish_total(Writer *writer, const Total *total, const char *partial, const char *scalar) {
    Type type = total->cell->type;
    line(writer, "for (int lane = 0; lane < lanes; lane++)");
    line(writer, "    %s = stn_combine(%s, %d, %s, (stn_scalar)%s);", scalar,
         combiner_constant(total->combiner), type_is_float(type), scalar,
         scalar_initialiser(writer, type, text(writer, "%s[lane]", partial)));
}
