#include "passes/simplify/simplify.h"

enum { MAX_COMPONENTS = 32, MAX_SHORT_AXIS = 8, MAX_UNROLLED_EXPRS = 8192 };

// Whether the index picks from a table or a list, as a component's number does.
static bool picks_constants(const Contents *body, const Symbol *index) {
    EACH (expr, body->exprs) {
        bool picks = (expr->kind == EXPR_READ && expr->symbol->kind == SYMBOL_TABLE) ||
                     expr_is_op(expr, OP_EQ);
        if (picks && expr->varying.count == 1 && expr->varying.items[0] == index)
            return true;
    }
    return false;
}

static bool others_depend_on(const Stmt *loop, const Symbol *index) {
    EACH (other, loop->indices) {
        Exprs parts = range_exprs(other);
        EACH (part, parts)
            if (symbols_contain(part->varying, index))
                return true;
    }
    return false;
}

static bool is_worth_unrolling(const Stmt *loop, int position, bool is_outermost) {
    const Symbol *index = loop->indices.items[position];
    int64_t count = range_constant_count(&index->range);
    bool is_last = position == loop->indices.count - 1;
    if (count < 1 || count > MAX_COMPONENTS || (loop->ordered && !is_last) ||
        others_depend_on(loop, index) || (is_outermost && loop->indices.count == 1))
        return false;
    Contents body = block_contents(index->program->arena, loop->body);
    if (count * body.exprs.count > MAX_UNROLLED_EXPRS)
        return false;
    // Tiles have three axes, so further leading ones must become components.
    return picks_constants(&body, index) ||
           (is_last && count <= (is_outermost ? MAX_SHORT_AXIS : 2 * MAX_SHORT_AXIS)) ||
           (position == 0 && loop->indices.count > MAX_CHAIN_RANK);
}

static void unroll_index(Stmt *loop, int position) {
    Symbol *index = loop->indices.items[position];
    Arena *arena = index->program->arena;
    Block copies = {0};
    for (int64_t step = 0; step < range_constant_count(&index->range); step++) {
        Rewriter rewriter = rewriter_new(index->program);
        rewriter_replace(&rewriter, expr_of(index), range_nth(&index->range, step));
        Block copy = rewrite_block(&rewriter, loop->body);
        EACH (stmt, copy)
            PUSH(arena, copies, stmt);
    }
    Symbols others = {0};
    EACH (other, loop->indices)
        if (other != index)
            PUSH(arena, others, other);
    loop->indices = others;
    loop->body = copies;
}

static int unroll_loop(Stmt *loop, bool is_outermost) {
    int unrolled = 0;
    if (loop->journals.count > 0 || block_has(loop->body, STMT_BREAK))
        return 0;
    for (int position = loop->indices.count - 1; position >= 0; position--) {
        if (is_worth_unrolling(loop, position, is_outermost)) {
            unroll_index(loop, position);
            unrolled++;
        }
    }
    return unrolled;
}

static int unroll_block(Arena *arena, Block *block, bool is_outermost) {
    Block result = {0};
    int unrolled = 0;
    EACH (stmt, *block) {
        unrolled +=
            unroll_block(arena, &stmt->body, false) + unroll_block(arena, &stmt->otherwise, false);
        if (stmt->kind == STMT_LOOP)
            unrolled += unroll_loop(stmt, is_outermost);
        append_statement(arena, &result, stmt);
    }
    *block = result;
    return unrolled;
}

int unroll_stage(Node *stage) {
    if (stage->outputs.count == 0)
        return 0;
    return unroll_block(stage->outputs.items[0].cell->program->arena, &stage->statements, true);
}
