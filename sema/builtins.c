#include "sema/builtins.h"

#include "sema/expressions.h"
#include "sema/fields.h"
#include "sema/operators.h"
#include "sema/reductions.h"

#include <math.h>
#include <string.h>

static Expr *clip(Checker *checker, Span span, const void *how, Exprs operands) {
    (void)checker, (void)span, (void)how;
    Expr **parts = operands.items;
    return expr_binary(OP_MIN, expr_binary(OP_MAX, parts[0], parts[1]), parts[2]);
}

// The top 24 bits of a hash of the operands, as a fraction.
static Expr *random_fraction(Checker *checker, Span span, const void *how, Exprs operands) {
    (void)how;
    Program *program = checker->program;
    Expr *state = expr_integer(program, 0);
    EACH (operand, operands)
        state = expr_binary(OP_HASH, state,
                            as_integer(checker, span, scalar_value(operand), "`random`"));
    Expr *bits = expr_binary(OP_BITAND, expr_binary(OP_SHR, state, expr_integer(program, 40)),
                             expr_integer(program, 0xffffff));
    return expr_binary(OP_MUL, bits, expr_constant(program, TYPE_WEAK, (Number){.f = 0x1p-24}));
}

static Expr *cast(Checker *checker, Span span, const void *how, Exprs operands) {
    (void)span;
    const TypeInfo *info = how;
    Type type = (Type)(info - type_info);
    Expr *value = operands.items[0];
    if (type == TYPE_BOOL)
        return expr_binary(OP_NE, value, expr_integer(checker->program, 0));
    if (!info->is_float) {
        value = expr_unary(OP_TRUNCATE, value);
        value = expr_binary(OP_MAX, value, expr_integer(checker->program, info->min));
        value = expr_binary(OP_MIN, value, expr_integer(checker->program, info->max));
    }
    return expr_convert(value, type);
}

static Value call_clip(Checker *checker, Span span, Values operands) {
    return lift(checker, span, clip, NULL, operands);
}

static Value call_random(Checker *checker, Span span, Values operands) {
    return lift(checker, span, random_fraction, NULL, operands);
}

static Value call_size(Checker *checker, Span span, Values operands) {
    Value of = operands.items[0];
    const Shape *shape = of.field ? &of.field->shape : of.grid ? &of.grid->shape : NULL;
    if (!shape)
        fail(checker, span, "`size` needs a field, but this is %s", describe_value(of));
    Expr *axis = as_integer(checker, span, operands.items[1], "the axis of `size`");
    if (!expr_is_constant(axis) || axis->value.i < 0 || axis->value.i >= shape->rank)
        fail(checker, span, "the axis of `size` must be a constant from 0 to %d", shape->rank - 1);
    if (!shape->extents[axis->value.i])
        fail(checker, span, "a stage has no shape, so this axis has no size");
    return scalar_value(shape->extents[axis->value.i]);
}

// The built-ins that are no single operator.
static const struct {
    const char *name;
    int least, most; // arguments
    Value (*call)(Checker *checker, Span span, Values operands);
    double constant;
} specials[] = {
    {"pi", .constant = G_PI},  {"inf", .constant = INFINITY},        {"clip", 3, 3, call_clip},
    {"size", 2, 2, call_size}, {"random", 1, G_MAXINT, call_random},
};

enum { SPECIALS = G_N_ELEMENTS(specials), FUNCTIONS = OP_SHR - OP_ABS + 1, CASTS = TYPE_WEAK };

const char *builtin_name(int index) {
    if (index < SPECIALS)
        return specials[index].name;
    index -= SPECIALS;
    if (index < FUNCTIONS)
        return op_info[OP_ABS + index].name;
    index -= FUNCTIONS;
    return index < CASTS ? type_info[index].name : reduction_name(index - CASTS);
}

static int builtin_index(const char *name) {
    for (int i = 0; builtin_name(i); i++)
        if (strcmp(builtin_name(i), name) == 0)
            return i;
    return -1;
}

bool find_builtin(Checker *checker, const char *name, Value *value) {
    int index = builtin_index(name);
    if (index >= 0 && index < SPECIALS && !specials[index].call)
        *value = scalar_value(
            expr_constant(checker->program, TYPE_WEAK, (Number){.f = specials[index].constant}));
    else
        *value = (Value){.kind = VALUE_BUILTIN, .builtin = name};
    return index >= 0;
}

static Values operands_of(Checker *checker, Span span, const char *name, Arguments arguments,
                          int least, int most) {
    if (arguments.count < least || arguments.count > most)
        fail(checker, span, "`%s` takes %s%d %s, but %d %s given", name,
             most > least ? "at least " : "", least, least == 1 ? "argument" : "arguments",
             arguments.count, arguments.count == 1 ? "is" : "are");
    Values operands = {0};
    EACH (argument, arguments) {
        if (argument.name)
            fail(checker, argument.span, "`%s` takes its arguments by position", name);
        PUSH(checker->arena, operands, argument.value);
    }
    return operands;
}

Value call_builtin(Checker *checker, Span span, const char *name, Arguments arguments) {
    int index = builtin_index(name);
    if (index < SPECIALS)
        return specials[index].call(checker, span,
                                    operands_of(checker, span, name, arguments,
                                                specials[index].least, specials[index].most));
    Op op = index < SPECIALS + FUNCTIONS ? (Op)(OP_ABS + index - SPECIALS) : OP_NONE;
    bool is_extreme = op == OP_MIN || op == OP_MAX;
    if (op && !(is_extreme && arguments.count == 1))
        return apply_operator(checker, span, op,
                              operands_of(checker, span, name, arguments, op_info[op].arity,
                                          is_extreme ? G_MAXINT : op_info[op].arity));
    Values operands = operands_of(checker, span, name, arguments, 1, 1);
    Type type = TYPE_F64;
    if (type_from_name(name, &type))
        return lift(checker, span, cast, &type_info[type], operands);
    return reduce_field(checker, span, name, operands.items[0]);
}
