#include "sema/reductions.h"

#include "ir/walk.h"
#include "sema/calls.h"
#include "sema/domains.h"
#include "sema/emit.h"
#include "sema/expressions.h"
#include "sema/fields.h"
#include "sema/scope.h"
#include "sema/shapes.h"

#include <string.h>

// A reduction with at most this many terms is written out, which turns the indices of a stencil
// into constant offsets. It covers a 5 x 5 x 5 window.
enum { MAX_UNROLLED_TERMS = 128, MAX_TERMS_IN_CONST = 1 << 16 };

static int64_t unroll_limit(const Checker *checker) {
    return checker->at.in_const ? MAX_TERMS_IN_CONST : MAX_UNROLLED_TERMS;
}

typedef struct {
    const char *name;
    Op op;
    bool takes_bools, gives_bool;
} Kind;

static const Kind kinds[] = {
    {"sum", OP_ADD},         {"product", OP_MUL},         {"min", OP_MIN},
    {"max", OP_MAX},         {"any", OP_MAX, true, true}, {"all", OP_MIN, true, true},
    {"count", OP_ADD, true},
};

const char *reduction_name(int index) {
    return index < (int)G_N_ELEMENTS(kinds) ? kinds[index].name : NULL;
}

static const Kind *find_kind(const char *name) {
    for (int i = 0; reduction_name(i); i++)
        if (strcmp(name, kinds[i].name) == 0)
            return &kinds[i];
    return NULL;
}

typedef struct {
    const Kind *kind;
    Span span;
    Type type; // of the result
    const AstExpr *ast;
    Expr *const *element; // the indices at which terms that are fields are read
} Reduction;

static Type result_type(Checker *checker, Span span, const Kind *kind, Type term) {
    if (kind->takes_bools && term != TYPE_BOOL)
        fail_with_help(checker, span, "compare it, as in `x != 0`",
                       "`%s` needs bools, and a number is no bool", kind->name);
    return kind->gives_bool ? TYPE_BOOL : type_promote(term, term);
}

static Expr *identity(Checker *checker, const Reduction *reduction, Type type) {
    return expr_constant(checker->program, type, op_identity(reduction->kind->op, type));
}

// `total` is NULL before the first term.
static Expr *join(const Reduction *reduction, Expr *total, Expr *term) {
    term = expr_convert(term, reduction->type);
    Op op = reduction->kind->op;
    if (reduction->kind->gives_bool)
        op = op == OP_MAX ? OP_OR : OP_AND;
    return total ? expr_binary(op, total, term) : term;
}

// Between stages the loop is a stage of its own; inside one, a block.
static Expr *reduce_in_loop(Checker *checker, const Reduction *reduction, const Domain *domain,
                            Expr *term) {
    const Kind *kind = reduction->kind;
    Type type = reduction->type == TYPE_F32 && kind->op == OP_ADD ? TYPE_F64 : reduction->type;
    Symbol *total = symbol_new(checker->program, SYMBOL_CELL, kind->name, type);
    Block body = {0};
    PUSH(checker->arena, body, stmt_write(reduction->span, total, NULL, kind->op, term));
    Node stage = {.kind = NODE_STAGE, .span = reduction->span};
    Block *outer = open_block(checker, &stage.statements);
    if (outer)
        emit_cell(checker, reduction->span, total, identity(checker, reduction, type));
    emit_loop(checker, reduction->span, domain, false, body);
    close_block(checker, outer);
    if (outer)
        return expr_convert(expr_block(stage.statements, expr_of(total)), reduction->type);
    Symbol *result = symbol_like(total, SYMBOL_VALUE);
    PUSH(checker->arena, stage.outputs,
         (Output){total, result, identity(checker, reduction, type)});
    emit_node(checker, stage);
    return expr_convert(expr_of(result), reduction->type);
}

// The number of points of a domain, or -1 if that is no constant up to `limit`.
static int64_t small_count(const Domain *domain, int64_t limit) {
    int64_t points = 1;
    EACH (index, domain->indices) {
        int64_t count = range_constant_count(&index->range);
        if (count < 0 || count > limit || (points *= count) > limit)
            return -1;
    }
    return points;
}

// The indices of a small domain's point with that number.
static void nth_point(const Domain *domain, int64_t number, Expr **values) {
    for (int i = domain->indices.count - 1; i >= 0; i--) {
        const Range *range = &domain->indices.items[i]->range;
        int64_t count = range_constant_count(range);
        g_assert(count > 0);
        values[i] = range_nth(range, number % count);
        number /= count;
    }
}

// Adds a term that counts only under a filter, which may be NULL.
static Expr *join_where(Checker *checker, const Reduction *reduction, Expr *total, Expr *filter,
                        Expr *term) {
    if (filter)
        term = expr_select(filter, expr_convert(term, reduction->type),
                           identity(checker, reduction, reduction->type));
    return join(reduction, total, term);
}

static Expr *reduce_binders(Checker *checker, const Reduction *reduction, int next, int64_t limit);

static Expr *reduce_term(Checker *checker, const Reduction *reduction) {
    const AstExpr *filter = reduction->ast->domain.filter;
    const AstExpr *term = reduction->ast->operands.items[0];
    Expr *condition =
        filter ? as_condition(checker, filter->span, evaluate_guarded(checker, filter)) : NULL;
    if (condition && expr_equals(condition, false))
        return NULL;
    Expr *value =
        read_value(checker, evaluate_guarded(checker, term), reduction->element, term->span);
    return join_where(checker, reduction, NULL, condition, value);
}

// The rest of the reduction, for one value of the binder before `next`.
static Expr *reduce_rest(Checker *checker, const Reduction *reduction, int next, int64_t limit) {
    Block block = {0};
    Block *outer = open_block(checker, &block);
    Expr *rest = reduce_binders(checker, reduction, next, limit);
    close_block(checker, outer);
    return expr_block(block, rest ? rest : identity(checker, reduction, reduction->type));
}

static Expr *unroll_binder(Checker *checker, const Reduction *reduction, int at,
                           const Domain *domain, int64_t limit) {
    const AstBinder *binder = &reduction->ast->domain.binders.items[at];
    const Scope with_symbols = checker->at.scope;
    int64_t count = small_count(domain, limit);
    Expr *total = NULL;
    for (int64_t number = 0; number < count; number++) {
        Expr *values[MAX_RANK];
        nth_point(domain, number, values);
        checker->at.scope = with_symbols;
        EACH (name, binder->names) {
            Expr *symbolic = look_up(checker, name).scalar;
            rebind(checker, name, scalar_value(expr_substitute(symbolic, domain->indices, values)));
        }
        // Each row of a window is reduced by itself, so neighbouring windows can share it.
        Expr *rest = domain->filter ? reduce_rest(checker, reduction, at + 1, limit / count)
                                    : reduce_binders(checker, reduction, at + 1, limit / count);
        if (rest)
            total = join_where(
                checker, reduction, total,
                domain->filter ? expr_substitute(domain->filter, domain->indices, values) : NULL,
                rest);
    }
    return total;
}

// The terms of the binders from `next` on, with at most `limit` of them written out; NULL for none.
static Expr *reduce_binders(Checker *checker, const Reduction *reduction, int next, int64_t limit) {
    if (next == reduction->ast->domain.binders.count)
        return reduce_term(checker, reduction);
    Expr *total = NULL;
    const Scope outer = checker->at.scope;
    Domain domain = {0};
    domain_add_binder(checker, &domain, &reduction->ast->domain.binders.items[next]);
    if (small_count(&domain, limit) >= 0) {
        total = unroll_binder(checker, reduction, next, &domain, limit);
    } else {
        Expr *rest = reduce_rest(checker, reduction, next + 1, limit);
        total = reduce_in_loop(checker, reduction, &domain, rest);
    }
    checker->at.scope = outer;
    return total;
}

static Expr *reduce_domain(Checker *checker, const Reduction *reduction) {
    Expr *total = reduce_binders(checker, reduction, 0, unroll_limit(checker));
    return total ? total : identity(checker, reduction, reduction->type);
}

// A reduction whose terms are fields is a field.
typedef struct {
    Reduction reduction;
    Closure closure;
} FieldReduction;

static Expr *read_reduction(Checker *checker, const Field *field, Expr *const *indices, Span span) {
    (void)span;
    const FieldReduction *data = field->data;
    Reduction reduction = data->reduction;
    reduction.element = indices;
    Context outer = enter_closure(checker, &data->closure);
    Expr *total = reduce_domain(checker, &reduction);
    checker->at = outer;
    return total;
}

static Value probe_term(Checker *checker, const AstExpr *ast) {
    Block scratch = {0};
    const Context outer = checker->at;
    checker->at.block = &scratch;
    checker->at.probing = true;
    resolve_domain(checker, &ast->domain);
    const AstExpr *term = ast->operands.items[0];
    Value value = require_data(checker, term->span, evaluate(checker, term));
    checker->at = outer;
    return value;
}

Value evaluate_reduction(Checker *checker, const AstExpr *ast) {
    Value callee = evaluate(checker, ast->base);
    const Kind *kind = callee.kind == VALUE_BUILTIN ? find_kind(callee.builtin) : NULL;
    if (!kind)
        fail_with_help(checker, ast->base->span,
                       "the reductions are sum, product, min, max, any, all and count",
                       "`%s` is no reduction here", span_text(checker->arena, ast->base->span));
    Value term = probe_term(checker, ast);
    Reduction reduction = {kind, ast->span, result_type(checker, ast->span, kind, value_type(term)),
                           ast};
    if (!term.field)
        return scalar_value(checker->at.probing ? unknown_scalar(checker, reduction.type)
                                                : reduce_domain(checker, &reduction));
    FieldReduction *data =
        NEW(checker->arena, FieldReduction, reduction, close_over(checker, NULL, ast));
    return field_value(field_new(
        checker, (Field){reduction.type, probed_shape(term.field), read_reduction, data}));
}

Value reduce_field(Checker *checker, Span span, const char *name, Value value) {
    if (!value.field)
        fail(checker, span, "`%s` of one argument needs a field, but this is %s", name,
             describe_value(value));
    const Field *field = value.field;
    if (!is_shaped(&field->shape))
        fail_with_help(checker, span,
                       "name it with a type first, as in `let a: f64[Grid] = ...`, or give the "
                       "domain, as in `for i in Grid`",
                       "`%s` needs a shape, and a stage or a stencil's result has none", name);
    const Kind *kind = find_kind(name);
    Reduction reduction = {kind, span, result_type(checker, span, kind, field->type)};
    Domain domain = {0};
    Expr *indices[MAX_RANK] = {0};
    domain_add_shape(checker, span, &domain, &field->shape, indices, NULL);
    int64_t count = small_count(&domain, unroll_limit(checker));
    Expr *total = NULL;
    for (int64_t number = 0; number < count && !field->shape.space; number++) {
        nth_point(&domain, number, indices);
        total = join(&reduction, total, read_field(checker, field, indices, span));
    }
    if (total)
        return scalar_value(total);
    return scalar_value(
        reduce_in_loop(checker, &reduction, &domain, read_field(checker, field, indices, span)));
}
