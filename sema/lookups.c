#include "sema/lookups.h"

#include "ir/linear.h"
#include "ir/walk.h"

enum { MAX_FACTOR_DEPTH = 10 }; // each level may double the walk

// The axis on which a lookup in a matrix has the index, while an outer loop moves the other; or -1.
static int scanned_axis(const Expr *find, const Symbol *index) {
    for (int axis = 0; find->space->is_matrix && axis < 2; axis++) {
        Expr *other = find->operands[1 - axis];
        bool reaches_an_end = expr_equals(index->range.from, 0) ||
                              same_extent(index->range.to, find->space->extents[axis]);
        if (expr_symbol(expr_unchecked(find->operands[axis])) == index && reaches_an_end &&
            other->varying.count > 0 && !expr_mentions(other, index))
            return axis;
    }
    return -1;
}

static bool is_zero(const Expr *expr) {
    return expr_is_constant(expr) &&
           (type_is_float(expr->type) ? expr->value.f == 0 : expr->value.i == 0);
}

// How many of the first operands each make the expression zero or false, if they are.
static int count_factors(const Expr *expr) {
    switch (expr->kind) {
    case EXPR_CONVERT:
    case EXPR_BLOCK: return 1;
    case EXPR_SELECT: return is_zero(expr->operands[2]) ? 2 : 0;
    case EXPR_OP: break;
    default: return 0;
    }
    switch (expr->op) {
    case OP_MUL:
    case OP_AND: return 2;
    case OP_DIV:
    case OP_NEG:
    case OP_ABS: return 1;
    case OP_NE:
    case OP_LT:
    case OP_GT: return is_zero(expr->operands[1]);
    default: return 0;
    }
}

// A lookup along the index without whose success the expression is zero or false; or NULL.
static const Expr *deciding_lookup(const Expr *expr, const Symbol *index, int depth) {
    if (expr_is_op(expr, OP_GE) && expr->operands[0]->kind == EXPR_FIND)
        return scanned_axis(expr->operands[0], index) >= 0 ? expr->operands[0] : NULL;
    const Expr *find = NULL;
    for (int i = 0; !find && depth < MAX_FACTOR_DEPTH && i < count_factors(expr); i++)
        find = deciding_lookup(expr->operands[i], index, depth + 1);
    return find;
}

void warn_of_dense_sum(Checker *checker, Span span, const Domain *domain, Block body) {
    const Stmt *write = body.count == 1 ? body.items[0] : NULL;
    if (!write || write->kind != STMT_WRITE || domain->indices.count == 0 ||
        (write->combiner != OP_ADD && write->combiner != OP_SUB))
        return;
    const Symbol *index = LAST(domain->indices);
    const Expr *find = index->range.space ? NULL : deciding_lookup(write->value, index, 0);
    if (!find)
        return;
    const char *name = find->space->name;
    bool along_row = scanned_axis(find, index) == 1;
    report_warning(checker->diagnostics, users_span(span, checker->at.calls),
                   "this looks `%s` up at every %s, stored or not, which takes quadratic time",
                   name, along_row ? "column" : "row");
    report_help(checker->diagnostics, "visit only the stored points, with `for %s in %s[%s]`",
                along_row ? "j" : "i", name, along_row ? "i, :" : ":, j");
}
