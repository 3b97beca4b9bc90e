#include "passes/independence.h"

#include "ir/linear.h"

PerfectNest perfect_nest(Arena *arena, Block statements) {
    PerfectNest nest = {.body = statements, .is_plain = true};
    while (nest.body.count == 1 && nest.body.items[0]->kind == STMT_LOOP) {
        Stmt *loop = nest.body.items[0];
        EACH (index, loop->indices) {
            PUSH(arena, nest.indices, index);
            PUSH(arena, nest.loops, loop);
        }
        nest.is_plain &= loop->journals.count == 0 && !loop_is_left_early(loop);
        nest.body = loop->body;
    }
    return nest;
}

Block loop_over(Symbol *index, bool ordered, Span span, Block body) {
    Arena *arena = index->program->arena;
    Stmt *loop =
        NEW(arena, Stmt, .kind = STMT_LOOP, .span = span, .ordered = ordered, .body = body);
    Block block = {0};
    PUSH(arena, loop->indices, index);
    PUSH(arena, block, loop);
    return block;
}

Stmt *loop_round_part(const Stmt *loop, Expr *from, Expr *to) {
    Symbol *index = LAST(loop->indices);
    const Range *range = &index->range;
    Expr *skipped =
        expr_binary(OP_MAX, expr_binary(OP_SUB, to, from), expr_integer(index->program, 0));
    Symbol *rest = index_new("edge", range->from, expr_binary(OP_SUB, range->to, skipped));
    rest->range.reverse = range->reverse;
    Rewriter rewriter = rewriter_new(index->program);
    rewriter_replace(&rewriter, expr_of(index),
                     expr_select(expr_binary(OP_LT, expr_of(rest), from), expr_of(rest),
                                 expr_binary(OP_ADD, expr_of(rest), skipped)));
    return loop_over(rest, loop->ordered, loop->span, rewrite_block(&rewriter, loop->body))
        .items[0];
}

Block nest_without(const PerfectNest *nest, const Symbol *index) {
    Block block = nest->body;
    for (int i = nest->indices.count - 1; i >= 0; i--)
        if (nest->indices.items[i] != index)
            block = loop_over(nest->indices.items[i], nest->loops.items[i]->ordered,
                              nest->loops.items[i]->span, block);
    return block;
}

Expr *deciding_subscript(const Contents *contents, Expr *subscript) {
    subscript = expr_unchecked(subscript);
    if (subscript->kind == EXPR_FIND)
        return expr_unchecked(subscript->operands[0]);
    EACH (stmt, contents->stmts)
        EACH (index, stmt->indices)
            if (index->range.position && index->range.position == expr_symbol(subscript))
                return index->range.line[0] ? expr_unchecked(index->range.line[0]) : expr_of(index);
    return subscript;
}

static bool differs_with(Expr *subscript, const Symbol *index) {
    Linear form;
    bool found = false;
    if (!linear_of(subscript, &form))
        return false;
    for (int i = 0; i < form.count; i++) {
        if (expr_symbol(form.terms[i].atom) == index)
            found = true;
        else if (!expr_is_closed(form.terms[i].atom))
            return false;
    }
    return found;
}

static bool axis_separates(const Contents *contents, const Symbol *cell, int axis,
                           const Symbol *index) {
    Expr *common = NULL;
    EACH (stmt, contents->stmts) {
        if (stmt->kind != STMT_WRITE || stmt->cell != cell)
            continue;
        Expr *subscript = deciding_subscript(contents, stmt->subscripts.items[axis]);
        if (common && subscript != common)
            return false;
        common = subscript;
    }
    EACH (read, contents->exprs)
        if (read->kind == EXPR_READ && read->symbol == cell &&
            (read->count == 0 || read_has_rule(read, axis) ||
             deciding_subscript(contents, read->operands[axis]) != common))
            return false;
    return !common || differs_with(common, index);
}

int separating_axis(const Contents *contents, const Symbol *cell, const Symbol *index) {
    for (int axis = 0; axis < cell->rank; axis++)
        if (axis_separates(contents, cell, axis, index))
            return axis;
    return -1;
}

Op only_combiner(const Contents *contents, const Symbol *cell) {
    if (symbols_contain(contents_reads(contents), cell))
        return OP_COUNT;
    Op only = OP_COUNT;
    EACH (stmt, contents->stmts) {
        if (stmt->kind != STMT_WRITE || stmt->cell != cell)
            continue;
        Op combiner = stmt->combiner == OP_SUB ? OP_ADD : stmt->combiner;
        if (only != OP_COUNT && combiner != only)
            return OP_COUNT;
        only = combiner;
    }
    return only;
}

// The extreme of a narrow integer depends on the order in which values are cut to its width.
bool is_total(const Contents *contents, const Symbol *cell) {
    Op combiner = only_combiner(contents, cell);
    return cell->rank == 0 && combiner != OP_NONE && combiner != OP_COUNT &&
           (cell->type == TYPE_I64 || cell->type == TYPE_BOOL || type_is_float(cell->type));
}

Symbols outer_cells(const Contents *contents) {
    Symbols declared = {0};
    Symbols cells = {0};
    EACH (stmt, contents->stmts) {
        if (stmt->kind == STMT_DECLARE)
            symbols_add(&declared, stmt->cell);
        if (stmt->kind == STMT_WRITE && !symbols_contain(declared, stmt->cell))
            symbols_add(&cells, stmt->cell);
    }
    return cells;
}
