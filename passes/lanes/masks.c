// Turns the branches that differ by lane into choices of values.
#include "passes/lanes/lanes.h"

Expr *masked_operand(const Stmt *write, Expr *condition, Expr *value) {
    if (expr_equals(condition, true))
        return value;
    Type type = value->type;
    if (write->combiner == OP_NONE || type != write->cell->type)
        return NULL;
    Number identity = op_identity(write->combiner, type);
    if (write->combiner == OP_ADD && type_is_float(type))
        identity.f = -0.0; // adding 0.0 would change the sign of a zero
    return expr_select(condition, value, expr_constant(value->program, type, identity));
}

static Stmt *mask_write(const Lane *lane, const Stmt *write, Expr *condition) {
    Expr *operand = masked_operand(write, condition, write->value);
    Expr **at = write->subscripts.items;
    if (!is_always_inside(lane, write->cell, at))
        return NULL;
    return operand ? stmt_write(write->span, write->cell, at, write->combiner, operand)
                   : stmt_write(write->span, write->cell, at, OP_NONE,
                                expr_select(condition, stmt_stored_value(write),
                                            expr_read(write->cell, at, NULL)));
}

static bool append_masked(const Lane *lane, Block block, Expr *condition, Block *out);

// Each write evaluates the condition anew, so the writes must not change it.
static bool append_ways(const Lane *lane, const Stmt *branch, Expr *condition, Block *out) {
    return !expr_reads_cell(branch->value) &&
           append_masked(lane, branch->body, expr_binary(OP_AND, condition, branch->value), out) &&
           append_masked(lane, branch->otherwise,
                         expr_binary(OP_AND, condition, expr_unary(OP_NOT, branch->value)), out);
}

static bool append_masked(const Lane *lane, Block block, Expr *condition, Block *out) {
    EACH (stmt, block) {
        Stmt *write = stmt->kind == STMT_WRITE ? mask_write(lane, stmt, condition) : NULL;
        if (write)
            PUSH(condition->program->arena, *out, write);
        else if (stmt->kind != STMT_IF || !append_ways(lane, stmt, condition, out))
            return false;
    }
    return true;
}

// What cannot be masked stays, for lane_fitness to refuse.
static Block mask_branch(const Lane *lane, Stmt *branch) {
    Program *program = branch->value->program;
    Block block = {0};
    if (!append_ways(lane, branch, expr_bool(program, true), &block)) {
        block.count = 0;
        PUSH(program->arena, block, branch);
    }
    return block;
}

static void widen_to_slice(const Lane *lane, Stmt *loop) {
    Symbol *own = LAST(loop->indices);
    Expr *first = own->range.from;
    if (!reads_table(first, STN_STARTS) || varies_in_lanes(lane->index, first) ||
        !varies_in_lanes(lane->index, own->range.to))
        return;
    Expr *next_slice = expr_offset(first->operands[0], 1);
    Symbol *at = index_new(own->name, first, expr_read(first->symbol, &next_slice, NULL));
    at->range.reverse = own->range.reverse;
    at->range.guard = own->range.guard;
    Rewriter rewriter = rewriter_new(own->program);
    rewriter_replace(&rewriter, expr_of(own), expr_of(at));
    Stmt *branch = NEW(own->program->arena, Stmt, .kind = STMT_IF, .span = loop->span,
                       .value = expr_binary(OP_LT, expr_of(at), own->range.to),
                       .body = rewrite_block(&rewriter, loop->body));
    LAST(loop->indices) = at;
    loop->body = mask_branch(lane, branch);
}

static Block mask_block(const Lane *lane, Block block) {
    Block result = {0};
    EACH (stmt, block) {
        stmt->body = mask_block(lane, stmt->body);
        stmt->otherwise = mask_block(lane, stmt->otherwise);
        if (stmt->kind == STMT_LOOP && !loop_is_left_early(stmt))
            widen_to_slice(lane, stmt);
        bool differs = stmt->kind == STMT_IF && varies_in_lanes(lane->index, stmt->value);
        Block parts = differs ? mask_branch(lane, stmt) : (Block){&stmt, 1};
        EACH (part, parts)
            PUSH(lane->index->program->arena, result, part);
    }
    return result;
}

static Expr *mask_inner_block(Rewriter *rewriter, Expr *expr) {
    const Lane *lane = rewriter->data;
    return expr->kind == EXPR_BLOCK && varies_in_lanes(lane->index, expr)
               ? expr_block(mask_block(lane, expr->body), expr->operands[0])
               : expr;
}

Block mask_body(Rewriter *substitution, Lane *lane, Block body) {
    substitution->after = mask_inner_block;
    substitution->data = lane;
    return mask_block(lane, rewrite_block(substitution, body));
}
