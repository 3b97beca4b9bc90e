// Most of a Gauss-Seidel formula does not depend on the point before. This computes those parts for
// a strip of points in vectors, and leaves only the rest to be done one point after another.
#include "passes/recurrence.h"

#include "ir/linear.h"
#include "passes/independence.h"
#include "passes/passes.h"

// A longer formula hides its own latency.
enum { MAX_RECURRENCE_EXPRS = 200 };

// How the subscript changes as the index goes up by one, if that is by a constant; else 0.
static int64_t slope_of(Expr *subscript, Symbol *index) {
    Expr *next = expr_offset(expr_of(index), 1);
    int64_t slope = 0;
    constant_difference(expr_substitute(subscript, (Symbols){&index, 1}, &next), subscript, &slope);
    return slope;
}

Recurrence recurrence_of(const Stmt *loop) {
    Symbol *index = LAST(loop->indices);
    const Stmt *write = loop->body.count == 1 ? loop->body.items[0] : NULL;
    const Range *range = &index->range;
    if (!loop->ordered || loop->journals.count > 0 || !write || write->kind != STMT_WRITE ||
        write->cell->rank == 0 || range->space || range->guard || !expr_equals(range->step, 1))
        return (Recurrence){0};
    Contents contents = block_contents(index->program->arena, (Block){(Stmt **)&loop, 1});
    EACH (expr, contents.exprs)
        if (expr->can_fail || expr->has_block || expr->kind == EXPR_FIND ||
            (expr->type == TYPE_I64 && expr_reads_cell(expr)))
            return (Recurrence){0};
    int axis = write->cell->rank - 1;
    for (int other = 0; other < axis; other++)
        if (symbols_contain(write->subscripts.items[other]->varying, index))
            return (Recurrence){0};
    int64_t slope = slope_of(write->subscripts.items[axis], index);
    if (ABS(slope) != 1 || contents.exprs.count > MAX_RECURRENCE_EXPRS)
        return (Recurrence){0};
    return (Recurrence){write, index, axis, (slope > 0) != range->reverse};
}

static bool is_untouched(const Recurrence *recurrence, const Expr *read) {
    for (int axis = 0; axis < read->count && axis <= recurrence->axis; axis++) {
        int64_t offset = 0;
        if (read->rules[axis][0] >= RULE_PERIODIC || read->rules[axis][1] >= RULE_PERIODIC ||
            !constant_difference(read->operands[axis], recurrence->write->subscripts.items[axis],
                                 &offset))
            continue;
        if (axis < recurrence->axis ? offset != 0
                                    : offset == 0 || (offset > 0) == recurrence->is_upwards)
            return true;
    }
    return false;
}

bool waits_for_recurrence(const Recurrence *recurrence, Expr *expr) {
    if (!recurrence->write || !symbols_contain(expr->varying, recurrence->write->cell))
        return false;
    Contents contents = expr_contents(expr);
    EACH (read, contents.exprs)
        if (read->kind == EXPR_READ && read->symbol == recurrence->write->cell &&
            !is_untouched(recurrence, read))
            return true;
    return false;
}

static void find_settled(const Recurrence *recurrence, Expr *expr, Contents *found) {
    if (!g_hash_table_add(found->seen, expr) || expr->kind == EXPR_READ ||
        !symbols_contain(expr->varying, recurrence->index))
        return;
    if (!waits_for_recurrence(recurrence, expr)) {
        if (type_is_float(expr->type))
            PUSH(found->arena, found->exprs, expr);
        return;
    }
    for (int i = 0; i < (expr->kind == EXPR_SELECT ? 1 : expr->count); i++)
        find_settled(recurrence, expr->operands[i], found);
}

Exprs settled_parts(const Recurrence *recurrence) {
    if (!recurrence->write)
        return (Exprs){0};
    Contents found = contents_new(recurrence->index->program->arena);
    find_settled(recurrence, stmt_stored_value(recurrence->write), &found);
    return found.exprs;
}

// The statements for the points from `first` on, which the sweep may take in either order.
static Block split_strip(const Recurrence *recurrence, Exprs parts, Expr *first) {
    Program *program = first->program;
    const Stmt *write = recurrence->write;
    Symbols index = {(Symbol **)&recurrence->index, 1};
    Expr *width = expr_integer(program, RECURRENCE_STRIP);
    Symbol *lane = index_new("lane", expr_integer(program, 0), width);
    Expr *at = expr_binary(OP_ADD, first, expr_of(lane));
    Block strip = {0};
    Block ahead = {0};
    EACH (part, parts) {
        Symbol *held = symbol_new(program, SYMBOL_CELL, "settled", part->type);
        held->extents[held->rank++] = width;
        PUSH(program->arena, strip,
             NEW(program->arena, Stmt, .kind = STMT_DECLARE, .span = write->span, .cell = held));
        PUSH(program->arena, ahead,
             stmt_write(write->span, held, (Expr *[]){expr_of(lane)}, OP_NONE,
                        expr_substitute(part, index, &at)));
    }
    PUSH(program->arena, strip, loop_over(lane, false, write->span, ahead).items[0]);
    Symbol *place = index_new(recurrence->index->name, lane->range.from, width);
    place->range.reverse = recurrence->index->range.reverse;
    Rewriter rewriter = rewriter_new(program);
    rewriter_replace(&rewriter, expr_of(recurrence->index),
                     expr_binary(OP_ADD, first, expr_of(place)));
    for (int i = 0; i < parts.count; i++)
        rewriter_replace(&rewriter, parts.items[i],
                         expr_read(ahead.items[i]->cell, (Expr *[]){expr_of(place)}, NULL));
    Stmt *plain = stmt_write(write->span, write->cell, write->subscripts.items, OP_NONE,
                             stmt_stored_value(write));
    PUSH(
        program->arena, strip,
        loop_over(place, true, write->span, rewrite_block(&rewriter, (Block){&plain, 1})).items[0]);
    return strip;
}

// Whole strips, and then the points that remain.
static Block split_sweep(const Recurrence *recurrence, Exprs parts, const Stmt *loop) {
    const Range *range = &recurrence->index->range;
    Program *program = recurrence->index->program;
    Expr *width = expr_integer(program, RECURRENCE_STRIP);
    Expr *strips = expr_binary(OP_FLOOR_DIV, range_size(range), width);
    Expr *covered = expr_binary(OP_MUL, width, strips);
    Expr *base = range->reverse ? expr_binary(OP_SUB, range->to, covered) : range->from;
    Symbol *strip = index_new("strip", expr_integer(program, 0), strips);
    Symbol *rest = range->reverse
                       ? index_new("rest", range->from, base)
                       : index_new("rest", expr_binary(OP_ADD, base, covered), range->to);
    strip->range.reverse = rest->range.reverse = range->reverse;
    Expr *first = expr_binary(OP_ADD, base, expr_binary(OP_MUL, width, expr_of(strip)));
    Block block = loop_over(strip, true, loop->span, split_strip(recurrence, parts, first));
    Rewriter rewriter = rewriter_new(program);
    rewriter_replace(&rewriter, expr_of(recurrence->index), expr_of(rest));
    PUSH(program->arena, block,
         loop_over(rest, true, loop->span, rewrite_block(&rewriter, loop->body)).items[0]);
    return block;
}

static int split_in_block(Arena *arena, Block *block) {
    Block result = {0};
    int splits = 0;
    EACH (stmt, *block) {
        Recurrence recurrence = stmt->kind == STMT_LOOP ? recurrence_of(stmt) : (Recurrence){0};
        Exprs parts = settled_parts(&recurrence);
        if (parts.count > 0) {
            stmt->body = split_sweep(&recurrence, parts, stmt);
            stmt->indices.count--;
            splits++;
        } else if (stmt->journals.count == 0) {
            splits += split_in_block(arena, &stmt->body) + split_in_block(arena, &stmt->otherwise);
        }
        append_statement(arena, &result, stmt);
    }
    *block = result;
    return splits;
}

static void split_recurrences(Passes *passes, const Kernel *kernel, Action *action) {
    if (action->kind == ACTION_NEST && split_in_block(passes->arena, &action->nest->statements) > 0)
        remark(passes->report, kernel, action->span,
               "what does not wait for the point before is computed %d points ahead",
               RECURRENCE_STRIP);
}

void pass_recurrence(Passes *passes) {
    for_each_action(passes, split_recurrences);
}
