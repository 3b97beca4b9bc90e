#include "sema/variables.h"

#include "sema/emit.h"
#include "sema/fields.h"
#include "sema/scope.h"
#include "sema/shapes.h"
#include "sema/storage.h"

#include <string.h>

Symbol *variable_symbol(Checker *checker, const Variable *variable) {
    Symbol *symbol = storage_symbol(checker, SYMBOL_VALUE, variable->name.text, variable->type,
                                    &variable->shape);
    symbol->home = variable->home;
    return symbol;
}

void set_variable(Variable *variable, Expr *value) {
    variable->current = value;
    if (expr_is_field(value) && !value->symbol->home && !value->symbol->is_argument)
        value->symbol->home = variable->home;
}

void declare_variable(Checker *checker, Variable variable, Expr *first) {
    Variable *declared = arena_copy(checker->arena, &variable, sizeof variable);
    Span span = variable.name.span;
    declared->born = ++checker->clock;
    if (!in_stage(checker)) {
        set_variable(declared,
                     expr_is_field(first) ? first : pin(checker, span, variable.name.text, first));
    } else {
        Symbol *scalar =
            symbol_new(checker->program, SYMBOL_CELL, variable.name.text, variable.type);
        declared->cell =
            expr_is_field(first) ? first->symbol : emit_cell(checker, span, scalar, first);
        declared->version = declared->born;
    }
    declare(checker, variable.name, (Value){.kind = VALUE_VARIABLE, .variable = declared});
}

Snapshot *take_snapshot(Checker *checker, Variable *variable) {
    Snapshot *snapshot = NEW(checker->arena, Snapshot, variable, variable->current,
                             variable->version, checker->clock);
    if (variable->version > 0)
        snapshot->copy = emit_stmt(checker, (Stmt){.kind = STMT_DECLARE,
                                                   .span = variable->name.span,
                                                   .value = expr_of(variable->cell)});
    return snapshot;
}

static void note_access(Checker *checker, Access access, Expr *const *indices) {
    if (checker->at.probing || !in_stage(checker))
        return;
    for (int axis = 0; axis < access.variable->shape.rank; axis++)
        access.indices[axis] = indices[axis];
    access.calls = checker->at.calls;
    PUSH(checker->arena, checker->accesses, access);
}

// Whether a snapshot of a cell can still be read from that cell. In a `forall` that began later,
// other iterations may have written it.
static bool is_in_cell(const Snapshot *snapshot) {
    const Variable *variable = snapshot->variable;
    return variable->version == snapshot->version && snapshot->taken >= variable->shared;
}

// The copy that is made where the snapshot was taken.
static Symbol *copy_of(Checker *checker, Snapshot *snapshot, Span span) {
    const Variable *variable = snapshot->variable;
    if (!snapshot->copy->value)
        fail_with_help(checker, span, "give the value a shape where you name it",
                       "this needs `%s` as it was inside a branch that has ended",
                       variable->name.text);
    if (!snapshot->copy->cell)
        snapshot->copy->cell = symbol_like(variable->cell, SYMBOL_CELL);
    return snapshot->copy->cell;
}

Symbol *settled_symbol(const Snapshot *snapshot) {
    return snapshot->version == 0 ? expr_symbol(snapshot->current) : NULL;
}

Symbol *snapshot_symbol(Checker *checker, Snapshot *snapshot, Expr *const *indices, Span span) {
    Variable *variable = snapshot->variable;
    bool in_cell = snapshot->version > 0 && (is_in_cell(snapshot) || checker->at.probing);
    Access access = {variable, .version = snapshot->version,
                     .captured = in_cell ? 0 : snapshot->taken, .span = span};
    if (snapshot->current == variable->current)
        note_access(checker, access, indices);
    if (in_cell)
        return variable->cell;
    return snapshot->version == 0 ? settled_symbol(snapshot) : copy_of(checker, snapshot, span);
}

Value snapshot_value(Checker *checker, Snapshot *snapshot, Span span) {
    const Variable *variable = snapshot->variable;
    if (checker->at.in_var_rule)
        fail_with_help(checker, span,
                       "for a wall that changes, write `let g = u boundary ...` where it is read",
                       "the rule of a `var` may not name the variable `%s`", variable->name.text);
    if (variable->shape.rank > 0)
        return field_value(snapshot_field(checker, snapshot));
    if (snapshot->version == 0)
        return scalar_value(snapshot->current);
    Expr *no_indices[1] = {0};
    Expr *value = expr_of(snapshot_symbol(checker, snapshot, no_indices, span));
    return scalar_value(expr_convert(value, variable->type));
}

void touch_variable(Checker *checker, Variable *variable) {
    variable->version = ++checker->clock;
    if (variable->cell)
        return;
    // A `forall` can only accumulate into a scalar, and long f32 sums accumulate in f64.
    bool widens = variable->type == TYPE_F32 && variable->shape.rank == 0 && checker->at.in_forall;
    variable->cell = symbol_like(variable_symbol(checker, variable), SYMBOL_CELL);
    variable->cell->type = widens ? TYPE_F64 : variable->type;
    PUSH(checker->arena, checker->outputs, variable);
}

// Where in the variable's storage a write goes.
static void checked_subscripts(Checker *checker, Span span, const Variable *variable,
                               Expr *const *indices, Expr **stored) {
    const Shape *shape = &variable->shape;
    Site site = {.kind = SITE_WRITE, .span = span, .name = variable->name.text};
    Expr *checked[MAX_RANK];
    for (int axis = 0; axis < shape->rank; axis++) {
        site.axis = axis;
        check_set(checker, span, site.name, indices[axis], shape->extents[axis]);
        checked[axis] =
            checked_index(checker, site, indices[axis], shape->extents[axis], (bool[]){true, true});
    }
    Expr *position = shape->space ? expr_find(shape->space, checked + shape->space_axis) : NULL;
    site.kind = SITE_OFF_SPACE;
    if (position)
        position = checked_index(checker, site, position, expr_of(shape->space->points),
                                 (bool[]){true, false});
    storage_indices(shape, checked, position, stored);
}

void write_variable(Checker *checker, Span span, Variable *variable, Expr *const *indices,
                    Op combiner, Expr *value) {
    Expr *stored[MAX_RANK];
    checked_subscripts(checker, span, variable, indices, stored);
    Expr *result =
        combiner ? expr_binary(combiner, unknown_scalar(checker, variable->type), value) : value;
    result = stored_as(checker, span, variable->name.text, result, variable->type);
    touch_variable(checker, variable);
    Stmt *write = stmt_write(span, variable->cell, stored, combiner, combiner ? value : result);
    PUSH(checker->arena, *checker->at.block, write);
    note_access(checker, (Access){variable, .write = write, .span = span}, indices);
}

void drop_stage(Checker *checker) {
    EACH (variable, checker->outputs) {
        variable->cell = NULL;
        variable->version = 0;
    }
    checker->outputs.count = 0;
    checker->accesses.count = 0;
}

void within_stage(Checker *checker, Span span, void (*work)(Checker *, const void *),
                  const void *subject) {
    if (in_stage(checker)) {
        work(checker, subject);
        return;
    }
    Node stage = {.kind = NODE_STAGE, .span = span};
    Block *outer = open_block(checker, &stage.statements);
    work(checker, subject);
    close_block(checker, outer);
    EACH (variable, checker->outputs) {
        Symbol *cell = variable->cell;
        Symbol *result = symbol_like(cell, SYMBOL_VALUE);
        PUSH(checker->arena, stage.outputs,
             (Output){cell, result, expr_convert(variable->current, cell->type)});
        set_variable(variable, expr_convert(expr_of(result), variable->type));
    }
    drop_stage(checker);
    emit_node(checker, stage);
}
