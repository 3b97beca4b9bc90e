#include "sema/assign.h"

#include "sema/domains.h"
#include "sema/emit.h"
#include "sema/expressions.h"
#include "sema/kernel.h"
#include "sema/ownership.h"
#include "sema/scope.h"
#include "sema/shapes.h"
#include "sema/storage.h"
#include "sema/syntax.h"

#include "ir/walk.h"

typedef enum {
    AXIS_FIXED,  // an expression
    AXIS_WHOLE,  // `:`, or any axis of a target without indices
    AXIS_NAMED,  // a new name
    AXIS_BINDER, // `i in 1..n`
} AxisKind;

typedef struct {
    const AstStmt *ast;
    Variable *variable;
    AxisKind kinds[MAX_RANK];
    bool binds_names;
    // If it binds no names, these are evaluated before the loop, and between stages if possible.
    Expr *indices[MAX_RANK];
    Value value, condition;
} Assignment;

G_NORETURN static void refuse_undeclared(Checker *checker, const AstExpr *target) {
    const AstExpr *root = root_name(target);
    const char *name = root->text, *similar = similar_name(checker, name);
    GString *help = arena_string(checker->arena);
    if (similar && find_variable(checker, similar))
        g_string_printf(help, "did you mean `%s`? If not, ", similar);
    if (target == root)
        g_string_append_printf(
            help, "declare it: `var %s = ...`, or `let %s = ...` if it never changes", name, name);
    else
        g_string_append_printf(help, "declare it first, as in `var %s: f64[Grid]`", name);
    checker->undeclared = checker->at.calls ? NULL : root;
    fail_with_help(checker, root->span, help->str, "`%s` is assigned, but not declared", name);
}

Variable *target_variable(Checker *checker, const AstExpr *target) {
    const AstExpr *root = root_name(target);
    if (!root)
        fail(checker, target->span, "only a variable, or a part of one, can be assigned");
    AstName name = {root->text, root->span};
    if (!is_declared(checker, name) && !find_size(checker, name.text))
        refuse_undeclared(checker, target);
    Value value = look_up(checker, name);
    if (value.kind == VALUE_VARIABLE)
        return value.variable;
    const char *help = "only a `var`, or an `out` or `inout` parameter, can be assigned";
    if (value.kind == VALUE_SNAPSHOT)
        help = "a function or stage cannot change what it captures; return the new value";
    else if (!checker->at.calls && is_parameter(checker->kernel, root->text))
        help = "it is an `in` parameter: mark it `inout`, or copy it to a `var`";
    fail_with_help(checker, root->span, help, "`%s` cannot be assigned", root->text);
}

static const AstExpr *subscript(const Assignment *assignment, int axis) {
    return assignment->ast->target->operands.items[axis];
}

static bool is_size_of(const Shape *shape, const Symbol *size) {
    for (int axis = 0; axis < shape->rank; axis++)
        if (expr_mentions(shape->extents[axis], size))
            return true;
    return false;
}

// Whether a bare name in a target already means a number.
static bool is_taken(Checker *checker, const Variable *variable, AstName name) {
    if (find_local(checker, name.text))
        return true;
    if (!find_global(checker, name) && !find_size(checker, name.text))
        return false;
    Value value = look_up(checker, name);
    if (value.kind == VALUE_FUNCTION || value.kind == VALUE_KERNEL)
        return false;
    const Symbol *size = value.scalar ? expr_symbol(value.scalar) : NULL;
    if (g_utf8_strlen(name.text, -1) == 1 && !(size && is_size_of(&variable->shape, size)))
        fail_with_help(checker, name.span,
                       arena_printf(checker->arena,
                                    "to run over the axis, choose another name; for that one "
                                    "element, write `%s + 0`",
                                    name.text),
                       "`%s` looks like a new index, but it is %s", name.text,
                       size ? "a size" : "declared at the top level");
    return true;
}

static void check_index_is_used(Checker *checker, const AstStmt *ast, const AstExpr *index) {
    const char *name = index->text;
    if (count_mentions(ast->target, name) + count_mentions(ast->value, name) +
            count_mentions(ast->condition, name) >
        1)
        return;
    const char *similar = g_utf8_strlen(name, -1) > 1 ? similar_name(checker, name) : NULL;
    fail_with_help(checker, index->span,
                   similar
                       ? arena_printf(checker->arena,
                                      "did you mean `%s`? For the whole axis, write `:`", similar)
                       : "for the whole axis, write `:`",
                   "`%s` is unknown, and as a new index it is never used", name);
}

static bool is_bound_by_other_axis(const Assignment *assignment, int axis) {
    const char *name = subscript(assignment, axis)->text;
    for (int other = 0; other < assignment->variable->shape.rank; other++) {
        const AstExpr *ast = subscript(assignment, other);
        if (other < axis && ast->kind == AST_NAME && ast->text == name)
            return true;
        if (ast->kind == AST_BINDER && ast->domain.binders.items[0].names.items[0].text == name)
            return true;
    }
    return false;
}

static AxisKind classify_axis(Checker *checker, const Assignment *assignment, int axis) {
    if (assignment->ast->target->kind == AST_NAME)
        return AXIS_WHOLE;
    const AstExpr *ast = subscript(assignment, axis);
    if (ast->kind == AST_COLON || ast->kind == AST_BINDER)
        return ast->kind == AST_COLON ? AXIS_WHOLE : AXIS_BINDER;
    if (ast->kind != AST_NAME || is_bound_by_other_axis(assignment, axis) ||
        is_taken(checker, assignment->variable, (AstName){ast->text, ast->span}))
        return AXIS_FIXED;
    check_index_is_used(checker, assignment->ast, ast);
    return AXIS_NAMED;
}

static Assignment classify(Checker *checker, const AstStmt *ast) {
    Assignment assignment = {ast, target_variable(checker, ast->target)};
    int rank = assignment.variable->shape.rank;
    if (ast->target->kind == AST_INDEX && ast->target->operands.count != rank)
        fail(checker, ast->target->span, "`%s` has %d %s, but the target has %d",
             assignment.variable->name.text, rank, rank == 1 ? "axis" : "axes",
             ast->target->operands.count);
    for (int axis = 0; axis < rank; axis++) {
        assignment.kinds[axis] = classify_axis(checker, &assignment, axis);
        assignment.binds_names |= assignment.kinds[axis] >= AXIS_NAMED;
    }
    return assignment;
}

static void evaluate_fixed_axis(Checker *checker, Assignment *assignment, int axis) {
    if (assignment->kinds[axis] != AXIS_FIXED || assignment->indices[axis])
        return;
    const AstExpr *ast = subscript(assignment, axis);
    assignment->indices[axis] =
        as_integer(checker, ast->span, evaluate_guarded(checker, ast), "an index");
}

// Whether the loop can run along the target's sparse space, as it can if each of the space's axes
// is either whole or fixed before the loop.
static bool follows_space(const Assignment *assignment) {
    const Shape *shape = &assignment->variable->shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (!in_space(shape, axis) || assignment->kinds[axis] == AXIS_NAMED ||
            assignment->kinds[axis] == AXIS_WHOLE)
            continue;
        for (int other = 0; other < shape->rank; other++) {
            AxisKind kind = assignment->kinds[other];
            if (kind == AXIS_BINDER ||
                (kind == AXIS_NAMED &&
                 count_mentions(subscript(assignment, axis), subscript(assignment, other)->text)))
                return false;
        }
    }
    return shape->space != NULL;
}

static void add_whole_axes(Checker *checker, Assignment *assignment, Domain *domain) {
    Shape shape = assignment->variable->shape;
    shape.space = follows_space(assignment) ? shape.space : NULL;
    const char *names[MAX_RANK];
    Expr *indices[MAX_RANK];
    for (int axis = 0; axis < shape.rank; axis++) {
        AxisKind kind = assignment->kinds[axis];
        if (in_space(&shape, axis))
            evaluate_fixed_axis(checker, assignment, axis);
        names[axis] = kind == AXIS_NAMED ? subscript(assignment, axis)->text
                                         : usual_index_names(shape.rank)[axis];
        // Any expression keeps an axis that is dealt with later out of the domain.
        bool later = kind == AXIS_BINDER || (kind == AXIS_FIXED && !assignment->indices[axis]);
        indices[axis] = later ? shape.extents[axis] : assignment->indices[axis];
    }
    domain_add_shape(checker, assignment->ast->target->span, domain, &shape, indices, names);
    for (int axis = 0; axis < shape.rank; axis++) {
        AxisKind kind = assignment->kinds[axis];
        if (kind == AXIS_WHOLE || kind == AXIS_NAMED)
            assignment->indices[axis] = indices[axis];
        if (kind == AXIS_NAMED)
            declare(checker, (AstName){names[axis], subscript(assignment, axis)->span},
                    scalar_value(indices[axis]));
    }
}

// Puts the loops in the order of the axes, unless one's range depends on another.
static void order_by_axis(const Assignment *assignment, Domain *domain) {
    Symbols ordered = {0};
    for (int axis = 0; axis < assignment->variable->shape.rank; axis++) {
        Symbol *index = expr_symbol(assignment->indices[axis]);
        if (symbols_contain(domain->indices, index) && range_is_box(index))
            symbols_add(&ordered, index);
    }
    if (ordered.count == domain->indices.count)
        domain->indices = ordered;
}

static Domain target_domain(Checker *checker, Assignment *assignment) {
    const Shape *shape = &assignment->variable->shape;
    Domain domain = {0};
    add_whole_axes(checker, assignment, &domain);
    for (int axis = 0; axis < shape->rank; axis++) {
        if (assignment->kinds[axis] != AXIS_BINDER)
            continue;
        const AstBinder *binder = &subscript(assignment, axis)->domain.binders.items[0];
        domain_add_binder(checker, &domain, binder);
        assignment->indices[axis] = look_up(checker, binder->names.items[0]).scalar;
    }
    bool runs_over_space = false;
    for (int axis = 0; axis < shape->rank; axis++) {
        evaluate_fixed_axis(checker, assignment, axis);
        runs_over_space |= in_space(shape, axis) && assignment->kinds[axis] != AXIS_FIXED;
    }
    if (runs_over_space && !follows_space(assignment))
        domain_add_points(checker, assignment->ast->target->span, &domain, shape->space,
                          assignment->indices + shape->space_axis);
    order_by_axis(assignment, &domain);
    return domain;
}

// The element of a value that goes with the current point.
static Expr *element_of(Checker *checker, const Assignment *assignment, Span span, Value value) {
    Shape slice = {0};
    Expr *indices[MAX_RANK];
    for (int axis = 0; axis < assignment->variable->shape.rank; axis++) {
        if (assignment->kinds[axis] == AXIS_WHOLE) {
            indices[slice.rank] = assignment->indices[axis];
            slice.extents[slice.rank++] = assignment->variable->shape.extents[axis];
        }
    }
    check_fits(checker, span, value, &slice);
    return read_value(checker, value, indices, span);
}

static void write_element(Checker *checker, const Assignment *assignment, Value value) {
    const AstStmt *ast = assignment->ast;
    write_variable(checker, ast->target->span, assignment->variable, assignment->indices,
                   ast->combiner, element_of(checker, assignment, ast->value->span, value));
}

// Takes from the domain the indices of those `:` axes on which nothing else in it depends.
static Domain take_slice(const Assignment *assignment, Domain *domain) {
    const Shape *shape = &assignment->variable->shape;
    Domain slice = {0};
    for (int axis = 0; axis < shape->rank; axis++) {
        Symbol *index = expr_symbol(assignment->indices[axis]);
        if (assignment->kinds[axis] == AXIS_WHOLE && !in_space(shape, axis) &&
            !(domain->filter && expr_mentions(domain->filter, index)))
            symbols_add(&slice.indices, index);
    }
    for (int i = domain->indices.count - 1; i >= 0; i--)
        if (symbols_contain(slice.indices, domain->indices.items[i]))
            REMOVE_AT(domain->indices, i);
    return slice;
}

// Writes the slice in a loop of its own, so that the right side's loops run once for all of it.
static void write_slice(Checker *checker, const Assignment *assignment, Value value, Domain slice) {
    Forall forall = begin_forall(checker);
    Block body = {0};
    Block *outer = open_block(checker, &body);
    write_element(checker, assignment, value);
    close_block(checker, outer);
    end_forall(checker, &forall, emit_loop(checker, assignment->ast->span, &slice, false, body));
}

static void write_points(Checker *checker, const void *subject) {
    Assignment assignment = *(const Assignment *)subject;
    const AstStmt *ast = assignment.ast;
    Scope outer_scope = checker->at.scope;
    Forall forall = begin_forall(checker);
    Domain domain = target_domain(checker, &assignment);
    if (ast->condition) {
        Value condition = assignment.binds_names ? evaluate_guarded(checker, ast->condition)
                                                 : assignment.condition;
        Expr *holds = element_of(checker, &assignment, ast->condition->span, condition);
        domain_add_filter(&domain,
                          as_condition(checker, ast->condition->span, scalar_value(holds)));
    }
    Block body = {0};
    Block *outer = open_block(checker, &body);
    Value value = assignment.value.scalar || assignment.value.field ? assignment.value
                                                                    : evaluate(checker, ast->value);
    if (block_has(body, STMT_LOOP))
        write_slice(checker, &assignment, value, take_slice(&assignment, &domain));
    else
        write_element(checker, &assignment, value);
    close_block(checker, outer);
    end_forall(checker, &forall, emit_loop(checker, ast->span, &domain, false, body));
    checker->at.scope = outer_scope;
}

// Between stages, a scalar or a whole field just gets a new value.
static bool replace_value(Checker *checker, const Assignment *assignment) {
    const AstStmt *ast = assignment->ast;
    Variable *variable = assignment->variable;
    const char *name = variable->name.text;
    bool is_whole = !ast->condition && (!ast->combiner || variable->shape.rank == 0);
    for (int axis = 0; axis < variable->shape.rank; axis++)
        is_whole &= assignment->kinds[axis] == AXIS_WHOLE;
    if (in_stage(checker) || !is_whole)
        return false;
    Span span = ast->value->span;
    if (variable->shape.rank > 0) {
        set_variable(variable, expr_of(materialise(checker, span, name, assignment->value,
                                                   variable->type, &variable->shape)));
        return true;
    }
    check_fits(checker, span, assignment->value, &variable->shape);
    Expr *value = assignment->value.scalar;
    value = ast->combiner ? expr_binary(ast->combiner, variable->current, value) : value;
    set_variable(variable,
                 pin(checker, span, name, stored_as(checker, span, name, value, variable->type)));
    return true;
}

static void perform(Checker *checker, const Assignment *assignment) {
    if (!replace_value(checker, assignment))
        within_stage(checker, assignment->ast->span, write_points, assignment);
}

void check_assignment(Checker *checker, const AstStmt *ast) {
    Assignment assignment = classify(checker, ast);
    if (!assignment.binds_names) {
        if (ast->condition)
            assignment.condition = evaluate(checker, ast->condition);
        // A scalar `where` guards the whole right side, which is then evaluated under it.
        if (!assignment.condition.scalar)
            assignment.value =
                require_data(checker, ast->value->span, evaluate(checker, ast->value));
    }
    perform(checker, &assignment);
}

void assign_value(Checker *checker, const AstExpr *target, Value value) {
    AstStmt ast = {AST_ASSIGN, target->span, .target = (AstExpr *)target,
                   .value = (AstExpr *)target};
    Assignment assignment = classify(checker, &ast);
    assignment.value = value;
    perform(checker, &assignment);
}
