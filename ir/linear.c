#include "ir/linear.h"

#include "ir/stage.h"
#include "lang/scalar_math.h"

// Expressions are graphs; this keeps a walk that treats them as trees short.
enum { MAX_STEPS = 256 };

static bool add_scaled(int64_t *sum, int64_t factor, int64_t value) {
    int64_t product = 0;
    return !__builtin_mul_overflow(factor, value, &product) &&
           !__builtin_add_overflow(*sum, product, sum);
}

static bool add_atom(Linear *form, int64_t factor, Expr *atom) {
    for (int i = 0; i < form->count; i++) {
        if (form->terms[i].atom != atom)
            continue;
        if (!add_scaled(&form->terms[i].factor, factor, 1))
            return false;
        if (form->terms[i].factor == 0)
            form->terms[i] = form->terms[--form->count];
        return true;
    }
    if (form->count == MAX_TERMS)
        return false;
    form->terms[form->count].factor = factor;
    form->terms[form->count++].atom = atom;
    return true;
}

static bool add_expr(Linear *form, int64_t factor, Expr *expr, int *steps) {
    if (++*steps > MAX_STEPS || factor == INT64_MIN)
        return false;
    Expr *const *operands = expr->operands;
    if (expr_is_constant(expr))
        return add_scaled(&form->constant, factor, expr->value.i);
    if (expr_is_op(expr, OP_ADD) || expr_is_op(expr, OP_SUB))
        return add_expr(form, factor, operands[0], steps) &&
               add_expr(form, expr->op == OP_ADD ? factor : -factor, operands[1], steps);
    if (expr_is_op(expr, OP_NEG))
        return add_expr(form, -factor, operands[0], steps);
    if (expr_is_op(expr, OP_MUL) && expr_is_constant(operands[0]))
        return !__builtin_mul_overflow(factor, operands[0]->value.i, &factor) &&
               add_expr(form, factor, operands[1], steps);
    return add_atom(form, factor, expr);
}

bool linear_of(Expr *expr, Linear *form) {
    int steps = 0;
    *form = (Linear){0};
    return add_expr(form, 1, expr, &steps);
}

static bool linear_difference(Expr *a, Expr *b, Linear *form) {
    int steps = 0;
    return linear_of(a, form) && add_expr(form, -1, b, &steps);
}

bool constant_difference(Expr *a, Expr *b, int64_t *difference) {
    Linear form = {0};
    if (a != b && (!linear_difference(a, b, &form) || form.count > 0))
        return false;
    *difference = form.constant;
    return true;
}

bool same_extent(Expr *a, Expr *b) {
    int64_t difference = 0;
    return constant_difference(a, b, &difference) && difference == 0;
}

// An expression that is at most the atom (or, for `upper`, above it), if one is known.
static Expr *symbolic_bound(const Expr *atom, bool upper) {
    if (atom->kind == EXPR_CONVERT && atom->type == TYPE_I64)
        atom = atom->operands[0];
    if (atom->kind == EXPR_OP && op_is_boundary(atom->op))
        return upper ? atom->operands[1] : NULL;
    if (atom->kind != EXPR_READ)
        return NULL;
    const Symbol *symbol = atom->symbol;
    if (symbol->kind == SYMBOL_INDEX || symbol->kind == SYMBOL_COUNTER) {
        Expr *bound = upper ? symbol->range.to : symbol->range.from;
        return expr_reads_cell(bound) ? NULL : bound; // the loop may have changed the cell since
    }
    return upper && symbol->set && !atom->has_rules ? expr_of(symbol->set) : NULL;
}

// Replaces the youngest atom, on which no other atom's bounds can depend, by its worst value.
static bool eliminate_atom(Linear *form) {
    int youngest = 0;
    for (int i = 1; i < form->count; i++) {
        const Expr *atom = form->terms[i].atom;
        const Expr *best = form->terms[youngest].atom;
        bool is_size = atom->kind == EXPR_READ && atom->symbol->kind == SYMBOL_SIZE;
        bool best_is_size = best->kind == EXPR_READ && best->symbol->kind == SYMBOL_SIZE;
        if (is_size == best_is_size ? atom->id > best->id : best_is_size)
            youngest = i;
    }
    int64_t factor = form->terms[youngest].factor;
    Expr *atom = form->terms[youngest].atom;
    form->terms[youngest] = form->terms[--form->count];
    Expr *bound = symbolic_bound(atom, factor < 0);
    if (!bound)
        return add_scaled(&form->constant, factor, factor < 0 ? atom->most : atom->least);
    int steps = 0;
    return add_expr(form, factor, bound, &steps) &&
           add_scaled(&form->constant, factor, factor < 0 ? -1 : 0);
}

// Linear reasoning holds only for arithmetic that cannot have wrapped.
static bool is_exact(const Expr *expr) {
    return expr->kind != EXPR_OP || expr_is_bounded(expr);
}

bool surely_at_most(Expr *a, int64_t gap, Expr *b) {
    int64_t highest = a->most;
    if (add_scaled(&highest, 1, gap) && highest <= b->least)
        return true;
    Linear form;
    if (!is_exact(a) || !is_exact(b) || !linear_difference(b, a, &form))
        return false;
    for (int round = 0; form.count > 0; round++)
        if (round == MAX_STEPS || !eliminate_atom(&form))
            return false;
    return form.constant >= gap;
}

typedef struct {
    int64_t least, most;
} Interval;

static const Interval anything = {INT64_MIN, INT64_MAX};

static Interval interval_of(const Expr *expr) {
    return (Interval){expr->least, expr->most};
}

static Interval hull(Interval a, Interval b) {
    return (Interval){MIN(a.least, b.least), MAX(a.most, b.most)};
}

// For operators that are monotonic in each operand, the extremes lie at the corners.
static Interval at_corners(Op op, Interval a, Interval b) {
    Interval result = {INT64_MAX, INT64_MIN};
    for (int corner = 0; corner < 4; corner++) {
        int64_t x = corner & 1 ? a.most : a.least;
        int64_t y = corner & 2 ? b.most : b.least;
        int64_t value = 0;
        if ((op == OP_ADD && __builtin_add_overflow(x, y, &value)) ||
            (op == OP_SUB && __builtin_sub_overflow(x, y, &value)) ||
            (op == OP_MUL && __builtin_mul_overflow(x, y, &value)))
            return anything;
        value = op_evaluate(op, TYPE_I64, (Number[3]){{.i = x}, {.i = y}}).i;
        result = hull(result, (Interval){value, value});
    }
    return result;
}

// All values that have no more bits than these.
static Interval same_width(Interval values) {
    int64_t ones = 0;
    while (ones < values.most || ~ones > values.least)
        ones = 2 * ones + 1;
    return (Interval){values.least < 0 ? ~ones : 0, ones};
}

static Interval bound_op(const Expr *expr) {
    if (type_is_float(expr->operands[0]->type))
        return anything;
    Interval a = interval_of(expr->operands[0]);
    Interval b = interval_of(expr->operands[expr->count - 1]);
    Interval negated = at_corners(OP_SUB, (Interval){0, 0}, a);
    if (op_is_boundary(expr->op))
        return (Interval){0, MAX(b.most, 1) - 1};
    switch (expr->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_MIN:
    case OP_MAX: return at_corners(expr->op, a, b);
    case OP_FLOOR_DIV: return b.least > 0 ? at_corners(expr->op, a, b) : anything;
    case OP_SHR: return b.least >= 0 ? at_corners(expr->op, a, b) : hull(a, (Interval){-1, 0});
    case OP_MOD: return b.least >= 0 ? (Interval){0, MAX(b.most, 1) - 1} : anything;
    case OP_NEG: return negated;
    case OP_ABS: return a.least > INT64_MIN ? (Interval){0, MAX(a.most, negated.most)} : anything;
    case OP_SIGN: return (Interval){-1, 1};
    case OP_SHL:
        return b.least >= 0 && b.most < 63
                   ? at_corners(OP_MUL, a, (Interval){1, INT64_C(1) << b.most})
                   : anything;
    case OP_BITOR:
    case OP_BITXOR: return same_width(hull(a, b));
    case OP_BITAND:
        if (a.least < 0 && b.least < 0)
            return same_width(hull(a, b));
        return (Interval){0,
                          MIN(a.least < 0 ? INT64_MAX : a.most, b.least < 0 ? INT64_MAX : b.most)};
    default: return anything;
    }
}

static Interval bound_table(const Symbol *table) {
    int64_t count = 1;
    for (int axis = 0; axis < table->rank; axis++)
        count *= table->extents[axis]->value.i;
    Interval result = {table->data[0].i, table->data[0].i};
    for (int64_t i = 1; i < count; i++)
        result = hull(result, (Interval){table->data[i].i, table->data[i].i});
    return result;
}

static Interval bound_read(const Expr *read) {
    const Symbol *symbol = read->symbol;
    if (read->has_rules)
        return anything;
    switch (symbol->kind) {
    case SYMBOL_SIZE:
    case SYMBOL_POINTS: return (Interval){0, MAX_EXTENT};
    case SYMBOL_VALUE:
    case SYMBOL_INDEX:
    case SYMBOL_COUNTER: {
        if (!symbol->range.from)
            return anything;
        int64_t least = symbol->range.from->least;
        int64_t end = symbol->range.to->most;
        return (Interval){least, end > least ? end - 1 : least};
    }
    case SYMBOL_TABLE: return bound_table(symbol);
    case SYMBOL_ENTRIES:
        return symbol->space->is_map ? (Interval){-symbol->space->optional, MAX_EXTENT} : anything;
    default: return anything;
    }
}

static Interval bound_by_kind(const Expr *expr) {
    Expr *const *operands = expr->operands;
    switch (expr->kind) {
    case EXPR_CONSTANT: return (Interval){expr->value.i, expr->value.i};
    case EXPR_READ: return bound_read(expr);
    case EXPR_OP: return expr->type == TYPE_BOOL ? anything : bound_op(expr);
    case EXPR_CONVERT:
    case EXPR_CHECK: return interval_of(operands[0]);
    case EXPR_SELECT: return hull(interval_of(operands[1]), interval_of(operands[2]));
    case EXPR_FIND: return (Interval){-1, MAX_EXTENT};
    default: return anything;
    }
}

void bound_expr(Expr *expr) {
    if (type_is_float(expr->type))
        return;
    const TypeInfo *type = &type_info[expr->type];
    Interval bounds = bound_by_kind(expr);
    bool fits = bounds.least >= type->min && bounds.most <= type->max;
    expr->least = fits ? bounds.least : type->min;
    expr->most = fits ? bounds.most : type->max;
}
