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

// The private array that holds these one or two values for each row.
static Symbol *array_of_terms(Batch *batch, Span span, Expr *const *values, int width) {
    Program *program = batch->row->program;
    for (int i = 0; i < batch->terms.count; i += batch->terms.items[i]->cell->rank) {
        Stmt *const *known = &batch->terms.items[i];
        if (known[0]->cell->rank == width && known[0]->value == values[0] &&
            known[width - 1]->value == values[width - 1])
            return known[0]->cell;
    }
    Symbol *cell = symbol_new(program, SYMBOL_CELL, "terms", values[0]->type);
    cell->rank = width;
    cell->extents[0] = expr_integer(program, BATCH_ROWS);
    cell->extents[1] = width > 1 ? expr_integer(program, width) : NULL;
    PUSH(program->arena, batch->declarations,
         NEW(program->arena, Stmt, .kind = STMT_DECLARE, .span = span, .cell = cell));
    for (int i = 0; i < width; i++)
        PUSH(program->arena, batch->terms,
             stmt_write(span, cell, (Expr *[]){batch->place, expr_integer(program, i)}, OP_NONE,
                        values[i]));
    batch->terms.items[batch->terms.count - width]->starts_pair = width == 2;
    return cell;
}

static bool are_pair(const Stmt *a, const Stmt *b) {
    int last = a->cell->rank - 1;
    bool are = a->cell == b->cell && last > 0 && a->combiner == b->combiner &&
               a->combiner != OP_NONE && a->combiner <= OP_MUL && a->cell->type == TYPE_F64 &&
               a->value->type == TYPE_F64 && b->value->type == TYPE_F64;
    for (int axis = 0; are && axis <= last; axis++)
        are = b->subscripts.items[axis] == expr_offset(a->subscripts.items[axis], axis == last);
    return are;
}

// Neighbouring components get their terms side by side, so that one instruction can add both.
static void store_terms(Batch *batch, Block writes) {
    Program *program = batch->row->program;
    for (int i = 0, width = 1; i < writes.count; i += width) {
        Stmt *const *at = &writes.items[i];
        at[0]->starts_pair = i + 1 < writes.count && are_pair(at[0], at[1]);
        width = 1 + at[0]->starts_pair;
        Symbol *cell = array_of_terms(batch, at[0]->span,
                                      (Expr *[]){at[0]->value, at[width - 1]->value}, width);
        for (int half = 0; half < width; half++)
            at[half]->value =
                expr_read(cell, (Expr *[]){batch->place, expr_integer(program, half)}, NULL);
    }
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
        PUSH(arena, owned->body, stmt_write(write->span, write->cell, at, write->combiner, term));
    }
    store_terms(batch, owned->body);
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
