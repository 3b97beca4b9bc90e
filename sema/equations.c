#include "sema/equations.h"

#include "ir/walk.h"
#include "sema/emit.h"
#include "sema/kernel.h"

Expr *in_callers_terms(const Node *call, Expr *formula) {
    return expr_substitute(formula, call->sizes, call->size_values.items);
}

static void give_size(Checker *checker, Node *call, Span span, Symbol *size, Expr *value) {
    require_sizes(checker, span, expr_binary(OP_GE, value, expr_integer(checker->program, 0)),
                  arena_printf(checker->arena, "the size `%s` of `%s` would be {}", size->name,
                               call->callee->name),
                  &value);
    PUSH(checker->arena, call->sizes, size);
    PUSH(checker->arena, call->size_values, value);
}

static Symbols unknowns_in(const Node *call, Expr *formula) {
    Contents contents = expr_contents(formula);
    Symbols sizes = contents_reads(&contents);
    Symbols unknowns = {0};
    EACH (size, sizes)
        if (!symbols_contain(call->sizes, size))
            symbols_add(&unknowns, size);
    return unknowns;
}

// Whether the formula is a * size + b, where a and b may hold other sizes.
static bool is_linear_in(Expr *formula, const Symbol *size) {
    if (formula->kind != EXPR_OP || !expr_mentions(formula, size))
        return true;
    Expr *left = formula->operands[0];
    Expr *right = formula->operands[formula->count - 1];
    bool keeps_degree =
        formula->op == OP_MUL
            ? !expr_mentions(left, size) || !expr_mentions(right, size)
            : formula->op == OP_ADD || formula->op == OP_SUB || formula->op == OP_NEG;
    return keeps_degree && is_linear_in(left, size) && (right == left || is_linear_in(right, size));
}

static Expr *at(Expr *formula, Symbol *size, int64_t value) {
    return expr_substitute(formula, (Symbols){&size, 1, 1},
                           (Expr *[]){expr_integer(size->program, value)});
}

static Expr *slope_in(Expr *formula, Symbol *size) {
    return expr_binary(OP_SUB, at(formula, size, 1), at(formula, size, 0));
}

// Solves the first equation that is linear in its one unknown, with a constant slope if `plain`.
static bool solve_one(Checker *checker, Node *call, Equations equations, bool plain) {
    EACH (equation, equations) {
        Symbols unknowns = unknowns_in(call, equation.formula);
        if (unknowns.count != 1 || !is_linear_in(equation.formula, unknowns.items[0]))
            continue;
        Symbol *size = unknowns.items[0];
        Expr *slope = in_callers_terms(call, slope_in(equation.formula, size));
        if (expr_equals(slope, 0) || (plain && !expr_is_constant(slope)))
            continue;
        require_sizes(checker, equation.span,
                      expr_binary(OP_NE, slope, expr_integer(checker->program, 0)),
                      arena_printf(checker->arena, "the shapes leave the size `%s` of `%s` open",
                                   size->name, call->callee->name),
                      NULL);
        Expr *scaled = expr_binary(OP_SUB, equation.extent,
                                   in_callers_terms(call, at(equation.formula, size, 0)));
        give_size(checker, call, equation.span, size, expr_binary(OP_FLOOR_DIV, scaled, slope));
        return true;
    }
    return false;
}

// The constant that multiplies the size, or NULL.
static Expr *coefficient(Expr *formula, Symbol *size) {
    Expr *slope = is_linear_in(formula, size) ? slope_in(formula, size) : NULL;
    return slope && expr_is_constant(slope) && slope->value.i != 0 ? slope : NULL;
}

// x * a - y * b
static Expr *cross(Expr *x, Expr *a, Expr *y, Expr *b) {
    return expr_binary(OP_SUB, expr_binary(OP_MUL, x, a), expr_binary(OP_MUL, y, b));
}

// One step of Gaussian elimination: takes an unknown of the pivot out of the equations after it.
static void eliminate(const Node *call, Equations equations, int pivot) {
    Equation by = equations.items[pivot];
    Symbols unknowns = unknowns_in(call, by.formula);
    EACH (size, unknowns) {
        Expr *x = coefficient(by.formula, size);
        for (int i = pivot + 1; x && i < equations.count; i++) {
            Equation *other = &equations.items[i];
            Expr *y = coefficient(other->formula, size);
            if (y)
                *other = (Equation){at(cross(x, other->formula, y, by.formula), size, 0),
                                    cross(x, other->extent, y, by.extent), other->span};
        }
        if (x)
            return;
    }
}

static bool is_callers_size(const Checker *checker, const Symbol *size) {
    EACH (parameter, checker->kernel->ir->parameters) {
        for (int axis = 0; axis < parameter.symbol->rank; axis++)
            if (expr_mentions(parameter.symbol->extents[axis], size))
                return true;
        if (parameter.symbol == size)
            return true;
    }
    return false;
}

// Leaves an unknown as the caller has it, itself or else by default, which may fix the others.
static bool inherit_one(Checker *checker, Node *call, Equations equations, bool by_default) {
    EACH (equation, equations) {
        Symbols unknowns = unknowns_in(call, equation.formula);
        EACH (size, unknowns) {
            if (by_default ? !size->default_value : !is_callers_size(checker, size))
                continue;
            give_size(checker, call, equation.span, size, expr_of(size));
            return true;
        }
    }
    return false;
}

void solve_equations(Checker *checker, Node *call, Equations equations) {
    for (int pivot = 0;;) {
        if (solve_one(checker, call, equations, true) || solve_one(checker, call, equations, false))
            continue;
        if (pivot < equations.count)
            eliminate(call, equations, pivot++);
        else if (!inherit_one(checker, call, equations, false) &&
                 !inherit_one(checker, call, equations, true))
            return;
    }
}
