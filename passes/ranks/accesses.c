#include "passes/ranks/accesses.h"

#include "ir/linear.h"
#include "passes/independence.h"

enum { LEAST_LONG_AXIS = 32 };

Work work_new(Program *program, Block statements, Symbols cells) {
    return (Work){program, program->arena, statements, cells,
                  block_contents(program->arena, statements)};
}

Work work_of_stage(Program *program, const Node *stage) {
    Symbols cells = {0};
    EACH (output, stage->outputs)
        symbols_add(&cells, output.cell);
    return work_new(program, stage->statements, cells);
}

static bool outlives(const Work *work, const Symbol *field) {
    return field->rank > 0 && (field->kind == SYMBOL_VALUE || field->kind == SYMBOL_ENTRIES ||
                               symbols_contain(work->cells, field));
}

Accesses accesses_in(const Work *work, const Contents *contents) {
    Accesses accesses = {0};
    EACH (stmt, contents->stmts)
        if (stmt->kind == STMT_WRITE && outlives(work, stmt->cell))
            PUSH(work->arena, accesses, (Access){stmt->cell, stmt->subscripts.items});
    EACH (expr, contents->exprs)
        if (expr->kind == EXPR_READ && expr->count > 0 && outlives(work, expr->symbol))
            PUSH(work->arena, accesses, (Access){expr->symbol, expr->operands, expr});
    return accesses;
}

Place place_of(const Work *work, const Symbol *field, int axis, Expr *subscript) {
    Place place = {cut_axis(field, axis), expr_unchecked(subscript)};
    const Space *space = place.axis.space;
    Expr *row = space && space->rank > 1 ? deciding_subscript(&work->contents, subscript) : NULL;
    if (row && row != place.subscript)
        place = (Place){{place.axis.dimension, NULL, space->extents[0]}, row};
    return place;
}

bool same_axis(CutAxis a, CutAxis b) {
    return a.dimension == b.dimension && a.space == b.space && same_extent(a.extent, b.extent);
}

Symbol *leading_index(Expr *subscript, int64_t *factor) {
    Linear form;
    Symbol *index = NULL;
    if (subscript->type != TYPE_I64 || !linear_of(subscript, &form))
        return NULL;
    for (int i = 0; i < form.count; i++) {
        Symbol *atom = expr_symbol(form.terms[i].atom);
        if (expr_is_closed(form.terms[i].atom))
            continue;
        if (index || !atom || atom->kind != SYMBOL_INDEX)
            return NULL;
        index = atom;
        *factor = form.terms[i].factor;
    }
    return index;
}

bool is_short(const Expr *extent) {
    return expr_is_constant(extent) && extent->value.i < LEAST_LONG_AXIS;
}

bool is_short_loop(const Symbol *index) {
    int64_t count = index->range.step ? range_constant_count(&index->range) : -1;
    return count >= 0 && count < LEAST_LONG_AXIS;
}

// A bool forgets how often it was added to or taken from.
bool is_accumulated(const Work *work, const Symbol *cell) {
    Op combiner = only_combiner(&work->contents, cell);
    return combiner != OP_NONE && combiner != OP_COUNT &&
           (cell->type != TYPE_BOOL || combiner != OP_ADD);
}

bool iterations_stand_alone(const Work *work, const Stmt *loop) {
    Contents body = block_contents(work->arena, loop->body);
    Symbols written = outer_cells(&body);
    Symbols inner = {0};
    EACH (cell, written)
        if (!symbols_contain(work->cells, cell))
            return false;
    EACH (stmt, body.stmts) {
        EACH (index, stmt->indices)
            symbols_add(&inner, index);
        if (stmt->kind == STMT_BREAK && !symbols_contain(inner, stmt->cell))
            return false;
    }
    return true;
}

bool writes_outer_cell(const Work *work, Block block) {
    EACH (stmt, block)
        if ((stmt->kind == STMT_WRITE && symbols_contain(work->cells, stmt->cell)) ||
            writes_outer_cell(work, stmt->body) || writes_outer_cell(work, stmt->otherwise))
            return true;
    return false;
}
