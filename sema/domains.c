#include "sema/domains.h"

#include "ir/walk.h"
#include "sema/emit.h"
#include "sema/expressions.h"
#include "sema/fields.h"
#include "sema/lookups.h"
#include "sema/scope.h"
#include "sema/shapes.h"

enum { MAX_NESTED_LOOPS = 64 };

static const char domain_help[] =
    "a domain is a range `a..b`, a grid, a set, a sparse space, or a row such as `A[i, :]`";

void domain_add_filter(Domain *domain, Expr *condition) {
    if (!expr_equals(condition, true))
        domain->filter =
            domain->filter ? expr_binary(OP_AND, domain->filter, condition) : condition;
}

// An index whose range depends on earlier ones must not see those that the filter rejects.
static Expr *add_index(Domain *domain, Symbol *index) {
    Exprs parts = range_exprs(index);
    EACH (part, parts)
        if (!expr_is_closed(part))
            index->range.guard = domain->filter;
    PUSH(index->program->arena, domain->indices, index);
    return expr_of(index);
}

static Symbol *index_over_axis(const char *name, Expr *extent) {
    Symbol *index = index_new(name, expr_integer(extent->program, 0), extent);
    Symbol *size = expr_symbol(extent);
    index->set = size && size->is_set ? size : NULL;
    return index;
}

Expr *domain_add_axis(Domain *domain, const char *name, Expr *extent) {
    return add_index(domain, index_over_axis(name, extent));
}

static Expr *add_sparse_line(Domain *domain, const char *name, Space *space, Expr *const *point,
                             int along) {
    Symbol *index = index_over_axis(name, space->extents[along]);
    index->range.space = space;
    index->range.position = index_over_axis("at", expr_of(space->points));
    for (int axis = 0; axis < space->rank; axis++)
        index->range.line[axis] = point[axis];
    return add_index(domain, index);
}

static Expr *checked_along(Checker *checker, Span span, const Space *space, int axis, Expr *index) {
    Site site = {.kind = SITE_READ, .span = span, .name = space->name, .axis = axis};
    check_set(checker, span, space->name, index, space->extents[axis]);
    return checked_index(checker, site, index, space->extents[axis], (bool[]){true, true});
}

void domain_add_points(Checker *checker, Span span, Domain *domain, Space *space,
                       Expr *const *point) {
    Expr *checked[MAX_RANK];
    for (int axis = 0; axis < space->rank; axis++)
        checked[axis] = checked_along(checker, span, space, axis, point[axis]);
    domain_add_filter(
        domain, expr_binary(OP_GE, expr_find(space, checked), expr_integer(checker->program, 0)));
}

// Sets the indices of `point` that are NULL.
static void add_space(Checker *checker, Span span, Domain *domain, Space *space, Expr **point,
                      const char *const *names) {
    int last_free = -1;
    for (int axis = 0; axis < space->rank; axis++) {
        if (point[axis])
            point[axis] = checked_along(checker, span, space, axis, point[axis]);
        else
            last_free = axis;
    }
    // A space is stored by rows, and a matrix by columns too; other lines are searched for.
    bool is_stored = last_free == space->rank - 1 || space->rank == 2;
    for (int axis = 0; axis <= last_free; axis++) {
        if (!point[axis])
            point[axis] = axis == last_free && is_stored
                              ? add_sparse_line(domain, names[axis], space, point, axis)
                              : domain_add_axis(domain, names[axis], space->extents[axis]);
    }
    if (last_free >= 0 && !is_stored)
        domain_add_points(checker, span, domain, space, point);
}

// Returns the number of the shape's axes that its space takes.
static int add_space_of_shape(Checker *checker, Span span, Domain *domain, const Shape *shape,
                              Expr **indices, const char *const *names) {
    Expr *point[MAX_RANK] = {0};
    const char *point_names[MAX_RANK] = {0};
    int taken = 0;
    for (int axis = 0; axis < shape->space->rank; axis++) {
        point[axis] = shape->line[axis] ? shape->line[axis] : indices[taken];
        point_names[axis] = shape->line[axis] ? NULL : names[taken++];
    }
    add_space(checker, span, domain, shape->space, point, point_names);
    taken = 0;
    for (int axis = 0; axis < shape->space->rank; axis++)
        if (!shape->line[axis])
            indices[taken++] = point[axis];
    return taken;
}

void domain_add_shape(Checker *checker, Span span, Domain *domain, const Shape *shape,
                      Expr **indices, const char *const *names) {
    names = names ? names : usual_index_names(shape->rank);
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->space && axis == shape->space_axis)
            axis +=
                add_space_of_shape(checker, span, domain, shape, indices + axis, names + axis) - 1;
        else if (!indices[axis])
            indices[axis] = domain_add_axis(domain, names[axis], shape->extents[axis]);
    }
}

static Expr *range_part(Checker *checker, const AstExpr *ast) {
    return as_integer(checker, ast->span, evaluate_guarded(checker, ast), "a range");
}

static Expr *add_range(Checker *checker, Domain *domain, const AstBinder *binder) {
    Expr *from = range_part(checker, binder->from);
    Expr *to = expr_offset(range_part(checker, binder->to), binder->closed);
    Symbol *index = index_new(binder->names.items[0].text, from, to);
    if (binder->step) {
        Expr *step = range_part(checker, binder->step);
        Expr *positive = expr_binary(OP_GT, step, expr_integer(checker->program, 0));
        if (expr_equals(positive, false))
            fail_with_help(checker, binder->step->span, "to count down, write `i in reverse a..b`",
                           "the step of a range must be positive");
        const Site *site =
            site_here(checker, (Site){.kind = SITE_STEP, .span = binder->step->span});
        index->range.step = expr_check(step, positive, step, site);
    }
    return add_index(domain, index);
}

static Expr *add_map_row(Checker *checker, Span span, Domain *domain, const Field *row) {
    Expr *slot = domain_add_axis(domain, "slot", row->shape.extents[0]);
    Expr *entry = read_field(checker, row, &slot, span);
    domain_add_filter(domain, expr_binary(OP_GE, entry, expr_integer(checker->program, 0)));
    return entry;
}

// The shape that a binder runs over. `entries` receives the row of a map, if it is one.
static Shape binder_shape(Checker *checker, const AstExpr *ast, const Field **entries) {
    const AstExpr *whole = ast->kind == AST_INDEX ? ast->base : ast;
    Value value = evaluate(checker, whole);
    const Symbol *size = value.scalar ? expr_symbol(value.scalar) : NULL;
    if (whole == ast && size && size->is_set)
        return (Shape){.rank = 1, .extents = {value.scalar}};
    const Space *space = value.grid ? value.grid->space : NULL;
    if (whole == ast && value.grid && !(space && space->is_map))
        return value.grid->shape;
    if (whole == ast || !space)
        fail_with_help(checker, ast->span, domain_help, "this is no domain");
    Field *points = field_new(checker, *value.field);
    points->shape = value.grid->shape;
    Value line = subscript_field(checker, ast, points);
    if (!line.field || (space->is_map && line.field->shape.rank != 1))
        fail_with_help(checker, ast->span, domain_help, "this is no row or column");
    *entries = space->is_map ? line.field : NULL;
    if (!space->is_map && !line.field->shape.space)
        fail_with_help(checker, ast->span, domain_help, "this is no row or column");
    return line.field->shape;
}

static void check_name_count(Checker *checker, const AstBinder *binder, int rank) {
    if (binder->names.count != rank)
        fail(checker, binder->span, "this domain has %d %s, but %d %s given", rank,
             rank == 1 ? "index" : "indices", binder->names.count,
             binder->names.count == 1 ? "name is" : "names are");
}

static void add_space_binder(Checker *checker, Domain *domain, const AstBinder *binder,
                             Expr **indices) {
    const Field *entries = NULL;
    Shape shape = binder_shape(checker, binder->from, &entries);
    check_name_count(checker, binder, shape.rank);
    const char *names[MAX_RANK] = {0};
    for (int axis = 0; axis < shape.rank; axis++)
        names[axis] = binder->names.items[axis].text;
    if (entries)
        indices[0] = add_map_row(checker, binder->from->span, domain, entries);
    else
        domain_add_shape(checker, binder->from->span, domain, &shape, indices, names);
}

void count_nested_loop(Checker *checker, Span span) {
    if (++checker->at.scope.loops > MAX_NESTED_LOOPS)
        fail(checker, span, "loops and reductions nest more than %d deep here", MAX_NESTED_LOOPS);
}

void domain_add_binder(Checker *checker, Domain *domain, const AstBinder *binder) {
    count_nested_loop(checker, binder->span);
    Expr *indices[MAX_RANK] = {0};
    int first = domain->indices.count;
    if (binder->to) {
        check_name_count(checker, binder, 1);
        indices[0] = add_range(checker, domain, binder);
    } else {
        add_space_binder(checker, domain, binder, indices);
    }
    for (int i = first; i < domain->indices.count; i++)
        domain->indices.items[i]->range.reverse = binder->reverse;
    for (int i = 0; i < binder->names.count; i++)
        declare(checker, binder->names.items[i], scalar_value(indices[i]));
}

Domain resolve_domain(Checker *checker, const AstDomain *ast) {
    Domain domain = {0};
    EACH_REF (binder, ast->binders)
        domain_add_binder(checker, &domain, binder);
    if (ast->filter)
        domain_add_filter(&domain, as_condition(checker, ast->filter->span,
                                                evaluate_guarded(checker, ast->filter)));
    return domain;
}

Stmt *emit_loop(Checker *checker, Span span, const Domain *domain, bool ordered, Block body) {
    warn_of_dense_sum(checker, span, domain, body);
    if (domain->filter) {
        Stmt *filter = NEW(checker->arena, Stmt, .kind = STMT_IF, .span = span,
                           .value = domain->filter, .body = body);
        body = (Block){0};
        PUSH(checker->arena, body, filter);
    }
    if (domain->indices.count > 0)
        return emit_stmt(checker, (Stmt){.kind = STMT_LOOP,
                                         .span = span,
                                         .indices = domain->indices,
                                         .ordered = ordered,
                                         .body = body});
    EACH (stmt, body)
        PUSH(checker->arena, *checker->at.block, stmt);
    return NULL;
}
