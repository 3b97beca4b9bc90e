#include "passes/interior/loops.h"

#include "passes/independence.h"
#include "passes/interior/assume.h"

enum {
    MIN_LENGTH = 16,
    MAX_RESIDUES = 4,
    PARTIAL_TOTALS = 16, // independent sums, enough to fill vectors and hide their latency
};

// One innermost loop as it is being split.
typedef struct {
    Program *program;
    Span span;
    Symbol *index;
    Block general;
    Contents contents;
    Symbols totals;
    bool is_independent; // but for the totals
    Expr *from, *to;     // the part that the fast statements cover
    Block fast;
} Split;

// The divisor in `i // 2` or `i % 2`. So many iterations at once turn those into constants.
static int64_t residue_count(const Split *split) {
    EACH (expr, split->contents.exprs) {
        bool divides =
            expr->type == TYPE_I64 && (expr_is_op(expr, OP_FLOOR_DIV) || expr_is_op(expr, OP_MOD));
        if (divides && symbols_contain(expr->varying, split->index) && !expr->reads_field &&
            expr_is_constant(expr->operands[1]) && expr->operands[1]->value.i >= 2 &&
            expr->operands[1]->value.i <= MAX_RESIDUES)
            return expr->operands[1]->value.i;
    }
    return 1;
}

static Block body_at(const Split *split, Block body, Symbol *index, Expr *value) {
    Rewriter rewriter = rewriter_new(split->program);
    rewriter_replace(&rewriter, expr_of(index), value);
    return rewrite_block(&rewriter, body);
}

static Expr *times(int64_t factor, Expr *value) {
    return expr_binary(OP_MUL, expr_integer(value->program, factor), value);
}

static Expr *divided(Expr *value, int64_t divisor) {
    return expr_binary(OP_FLOOR_DIV, value, expr_integer(value->program, divisor));
}

static bool suits_vectors(Arena *arena, Block body) {
    Contents contents = block_contents(arena, body);
    EACH (expr, contents.exprs)
        if (expr->can_fail || expr->has_block || expr->kind == EXPR_FIND)
            return false;
    EACH (stmt, contents.stmts)
        if (stmt->kind == STMT_REQUIRE || (stmt->kind == STMT_DECLARE && stmt->cell->rank > 0))
            return false;
    return true;
}

static Block vector_loop(const Split *split, Symbol *index, Block body) {
    Block loop = loop_over(index, false, split->span, body);
    loop.items[0]->is_vector = split->is_independent && suits_vectors(split->program->arena, body);
    return loop;
}

// Each lane adds to its own part of each total. Returns the end of what whole vectors cover.
static Expr *emit_with_partial_totals(Split *split, Symbol *index, Expr *from, Expr *to,
                                      Block body) {
    Arena *arena = split->program->arena;
    Expr *zero = expr_integer(split->program, 0);
    Expr *width = expr_integer(split->program, PARTIAL_TOTALS);
    Symbol *vector =
        index_new("vector", zero, divided(expr_binary(OP_SUB, to, from), PARTIAL_TOTALS));
    Symbol *lane = index_new("lane", zero, width);
    Rewriter rewriter = rewriter_new(split->program);
    rewriter_replace(&rewriter, expr_of(index),
                     expr_binary(OP_ADD,
                                 expr_binary(OP_ADD, from, times(PARTIAL_TOTALS, expr_of(vector))),
                                 expr_of(lane)));
    Block parts = {0};
    Block gather = {0};
    EACH (total, split->totals) {
        Op combiner = only_combiner(&split->contents, total);
        Symbol *partial = symbol_like(total, SYMBOL_CELL);
        partial->extents[partial->rank++] = width;
        Expr *at = expr_of(lane);
        PUSH(arena, parts,
             NEW(arena, Stmt, .kind = STMT_DECLARE, .span = split->span, .cell = partial,
                 .value = expr_constant(split->program, total->type,
                                        op_identity(combiner, total->type))));
        rewriter_reshape(&rewriter, total, (Reshape){partial, -1, at});
        PUSH(arena, gather,
             stmt_write(split->span, total, NULL, combiner, expr_read(partial, &at, NULL)));
    }
    PUSH(arena, parts,
         loop_over(vector, false, split->span,
                   vector_loop(split, lane, rewrite_block(&rewriter, body)))
             .items[0]);
    PUSH(arena, parts, loop_over(lane, true, split->span, gather).items[0]);
    PUSH(arena, split->fast,
         NEW(arena, Stmt, .kind = STMT_IF, .span = split->span,
             .value = expr_binary(OP_GT, vector->range.to, zero), .body = parts));
    return expr_binary(OP_ADD, from, times(PARTIAL_TOTALS, vector->range.to));
}

// Returns whether the fast statements differ from the loop as it is.
static bool make_fast_part(Split *split) {
    const Range *range = &split->index->range;
    int64_t residues = residue_count(split);
    Symbol *index =
        index_new(split->index->name, divided(expr_offset(range->from, residues - 1), residues),
                  divided(range->to, residues));
    Block body = {0};
    for (int64_t residue = 0; residue < residues; residue++) {
        Block copy = body_at(split, split->general, split->index,
                             expr_offset(times(residues, expr_of(index)), residue));
        EACH (stmt, copy)
            PUSH(split->program->arena, body, stmt);
    }
    Assumptions assumptions = {
        {&index, 1}, {index->range.from}, {index->range.to}, expr_bool(split->program, true)};
    Rewriter rewriter = assuming_rewriter(split->program, &assumptions);
    body = rewrite_block(&rewriter, body);
    bool has_totals = split->totals.count > 0 && split->is_independent &&
                      suits_vectors(split->program->arena, body);
    if (!assumptions.has_assumed && residues == 1 && !has_totals)
        return false;
    Expr *from = assumptions.from[0];
    Expr *to = expr_select(assumptions.holds, expr_binary(OP_MAX, assumptions.to[0], from), from);
    if (has_totals) {
        to = emit_with_partial_totals(split, index, from, to, body);
    } else {
        Symbol *inside = index_new(index->name, from, to);
        split->is_independent &= split->totals.count == 0;
        split->fast = vector_loop(split, inside, body_at(split, body, index, expr_of(inside)));
    }
    split->from = times(residues, from);
    split->to = times(residues, to);
    return true;
}

static bool can_split(const Stmt *loop) {
    const Range *range = &LAST(loop->indices)->range;
    int64_t count = range_constant_count(range);
    Exprs bounds = range_exprs(LAST(loop->indices));
    EACH (bound, bounds)
        if (bound->can_fail || (bound->reads_field && !LAST(loop->indices)->table) ||
            bound->has_block || expr_reads_cell(bound))
            return false;
    return !loop->ordered && loop->journals.count == 0 && !block_has(loop->body, STMT_LOOP) &&
           !block_has(loop->body, STMT_BREAK) && !range->space && !range->guard &&
           expr_equals(range->step, 1) && (count < 0 || count >= MIN_LENGTH);
}

static void split_loop(Program *program, Stmt *loop, Tally *tally) {
    Split split = {program,
                   loop->span,
                   LAST(loop->indices),
                   loop->body,
                   block_contents(program->arena, loop->body),
                   .is_independent = true};
    Symbols cells = outer_cells(&split.contents);
    EACH (cell, cells) {
        if (is_total(&split.contents, cell))
            symbols_add(&split.totals, cell);
        else
            split.is_independent &= separating_axis(&split.contents, cell, split.index) >= 0;
    }
    if (make_fast_part(&split)) {
        PUSH(program->arena, split.fast, loop_round_part(loop, split.from, split.to));
        tally->splits++;
    } else {
        split.is_independent &= split.totals.count == 0;
        split.fast = vector_loop(&split, split.index, loop->body);
    }
    Contents result = block_contents(program->arena, split.fast);
    EACH (stmt, result.stmts)
        tally->vectors += stmt->is_vector;
    loop->indices.count--;
    loop->body = split.fast;
}

static void split_block(Program *program, Block *block, bool is_journalled, Tally *tally) {
    Block result = {0};
    EACH (stmt, *block) {
        if (stmt->kind == STMT_LOOP && !is_journalled && can_split(stmt)) {
            split_loop(program, stmt, tally);
        } else {
            split_block(program, &stmt->body, is_journalled || stmt->journals.count > 0, tally);
            split_block(program, &stmt->otherwise, is_journalled, tally);
        }
        append_statement(program->arena, &result, stmt);
    }
    *block = result;
}

Tally split_interiors(Program *program, Block *statements) {
    Tally tally = {0};
    split_block(program, statements, false, &tally);
    return tally;
}
