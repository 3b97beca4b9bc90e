// A scatter across its edges: the arithmetic needs no order, and only the additions do.
#include "passes/lanes/lanes.h"

#include "ir/loop.h"
#include "passes/independence.h"

enum {
    BATCH_ROWS = 64,
    LEAST_FLOPS = 12, // of a row, to repay storing its terms
};

typedef struct {
    Symbol *row;
    Expr *place;          // of the row in its batch
    Rewriter definitions; // of the private scalars
    Block declarations, terms, additions;
} Batch;

static Expr *stored_term(Batch *batch, Span span, Expr *value) {
    Program *program = value->program;
    EACH (known, batch->terms)
        if (known->value == value)
            return expr_read(known->cell, &batch->place, NULL);
    Symbol *cell = symbol_new(program, SYMBOL_CELL, "terms", value->type);
    cell->extents[cell->rank++] = expr_integer(program, BATCH_ROWS);
    PUSH(program->arena, batch->declarations,
         NEW(program->arena, Stmt, .kind = STMT_DECLARE, .span = span, .cell = cell));
    PUSH(program->arena, batch->terms, stmt_write(span, cell, &batch->place, OP_NONE, value));
    return expr_read(cell, &batch->place, NULL);
}

static bool tests_ownership(const Stmt *stmt) {
    Contents test = expr_contents(stmt->value);
    EACH (expr, test.exprs)
        if (reads_table(expr, STN_CHUNKS))
            return true;
    return false;
}

// The writes now come whether the condition holds or not.
static bool take_owned_writes(Batch *batch, const Stmt *branch, Expr *condition) {
    Arena *arena = condition->program->arena;
    Stmt *owned = NEW(arena, Stmt, .kind = STMT_IF, .span = branch->span, .value = branch->value);
    EACH (write, branch->body) {
        Expr **at = write->subscripts.items;
        Expr *term =
            masked_operand(write, condition, rewrite_expr(&batch->definitions, write->value));
        if (!term || expr_reads_cell(term) ||
            (!expr_equals(condition, true) &&
             !is_always_inside(&(Lane){batch->row}, write->cell, at)))
            return false;
        EACH (subscript, write->subscripts)
            if (expr_reads_cell(subscript) || subscript->can_fail)
                return false;
        PUSH(arena, owned->body,
             stmt_write(write->span, write->cell, at, write->combiner,
                        stored_term(batch, write->span, term)));
    }
    PUSH(arena, batch->additions, owned);
    return !expr_reads_cell(branch->value);
}

static bool take_block(Batch *batch, Block block, Expr *condition);

static bool take_statement(Batch *batch, const Stmt *stmt, Expr *condition) {
    Expr *value = rewrite_expr(&batch->definitions, stmt->value);
    if (stmt->kind == STMT_DECLARE && stmt->cell->rank == 0) {
        rewriter_replace(&batch->definitions, expr_of(stmt->cell), value);
        return !value->can_fail;
    }
    if (stmt->kind != STMT_IF || value->can_fail)
        return false;
    if (tests_ownership(stmt))
        return take_owned_writes(batch, stmt, condition);
    return take_block(batch, stmt->body, expr_binary(OP_AND, condition, value)) &&
           take_block(batch, stmt->otherwise,
                      expr_binary(OP_AND, condition, expr_unary(OP_NOT, value)));
}

static bool take_block(Batch *batch, Block block, Expr *condition) {
    EACH (stmt, block)
        if (!take_statement(batch, stmt, condition))
            return false;
    return true;
}

static Stmt *loop_over_batch(const Batch *batch, const Symbol *first, Span span, Block body) {
    Expr *from = expr_of((Symbol *)first);
    Symbol *row = index_new(batch->row->name, from,
                            expr_binary(OP_MIN, expr_offset(from, BATCH_ROWS), first->range.to));
    Rewriter rewriter = rewriter_new(first->program);
    rewriter_replace(&rewriter, expr_of(batch->row), expr_of(row));
    return loop_over(row, true, span, rewrite_block(&rewriter, body)).items[0];
}

Stmt *batch_terms(const Stmt *loop) {
    Symbol *row = LAST(loop->indices);
    Program *program = row->program;
    Symbol *first = index_new("batch", row->range.from, row->range.to);
    first->range.step = expr_integer(program, BATCH_ROWS);
    Batch batch = {row, expr_binary(OP_SUB, expr_of(row), expr_of(first)), rewriter_new(program)};
    if (!take_block(&batch, loop->body, expr_bool(program, true)))
        return NULL;
    Stmt *terms = loop_over_batch(&batch, first, loop->span, batch.terms);
    Contents contents = block_contents(program->arena, terms->body);
    if (count_flops(&contents) < LEAST_FLOPS ||
        !lane_fitness(&(Lane){terms->indices.items[0]}, terms->body).fits)
        return NULL;
    terms->ordered = false;
    terms->in_lanes = true;
    Block body = batch.declarations;
    PUSH(program->arena, body, terms);
    PUSH(program->arena, body, loop_over_batch(&batch, first, loop->span, batch.additions));
    return loop_over(first, true, loop->span, body).items[0];
}
