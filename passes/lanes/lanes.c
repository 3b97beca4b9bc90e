// Puts the loops of a mesh into vectors, which no C compiler does well: along a dense axis or a
// stretch, across the rows of a slice, or across the edges of a scatter.
#include "passes/lanes/lanes.h"

#include "passes/independence.h"
#include "passes/passes.h"

enum { LEAST_DENSE_LENGTH = 4 };

typedef struct {
    Passes *passes;
    const Kernel *kernel;
    Nest *nest;
} Laning;

static bool is_in_front(const Laning *laning, const Symbol *index) {
    return index == laning->nest->split && index->table && index->table->kind == STN_FRONTS;
}

static bool is_independent(const Laning *laning, const Symbol *index, const Contents *body) {
    Symbols cells = outer_cells(body);
    EACH (cell, cells) {
        bool is_summed = false;
        EACH (total, laning->nest->totals)
            is_summed |= total.cell == cell;
        if (!is_summed && !is_in_front(laning, index) && separating_axis(body, cell, index) < 0)
            return false;
    }
    return true;
}

// The size of the set whose sliced rows the body runs along at this index, or NULL.
static Expr *sliced_rows(Symbol *index, const Contents *body) {
    EACH (expr, body->exprs)
        if (reads_table(expr, STN_LENGTHS) && expr->operands[0] == expr_of(index))
            return table_rows(expr->symbol->table);
    return NULL;
}

// The masked body in a loop over the lanes, or NULL. Only a slice repays gathers.
static Stmt *lane_loop(Laning *laning, const Stmt *loop, Lane lane, Rewriter *substitution) {
    Block body = mask_body(substitution, &lane, loop->body);
    Fitness fitness = lane_fitness(&lane, body);
    if (!fitness.fits || (fitness.is_scattered && !lane.row))
        return NULL;
    laning->nest->lane_bytes = MAX(laning->nest->lane_bytes, fitness.lane_bytes);
    Stmt *result = loop_over(lane.index, false, loop->span, body).items[0];
    result->in_lanes = true;
    return result;
}

static Stmt *along_axis(Laning *laning, const Stmt *loop) {
    Symbol *index = loop->indices.items[0];
    int64_t count = range_constant_count(&index->range);
    Rewriter nothing = rewriter_new(index->program);
    return count < 0 || count >= LEAST_DENSE_LENGTH
               ? lane_loop(laning, loop, (Lane){index}, &nothing)
               : NULL;
}

// The first whole slice, and the one after the last. A sweep has them only within a front.
static void find_whole_slices(Laning *laning, const Symbol *index, Expr *slices[2]) {
    Expr *height = expr_integer(index->program, STN_SLICE_ROWS);
    slices[0] =
        expr_binary(OP_FLOOR_DIV, expr_offset(index->range.from, STN_SLICE_ROWS - 1), height);
    slices[1] = expr_binary(OP_MAX, slices[0], expr_binary(OP_FLOOR_DIV, index->range.to, height));
    if (!is_in_front(laning, index))
        return;
    Symbol *is_one_front = laning->nest->chunk[2] = chunk_bound(expr_integer(index->program, 1));
    slices[1] =
        expr_select(expr_binary(OP_GT, expr_of(is_one_front), expr_integer(index->program, 0)),
                    slices[1], slices[0]);
}

static Block across_slices(Laning *laning, const Stmt *loop, Expr *rows) {
    Symbol *index = loop->indices.items[0];
    Program *program = index->program;
    Expr *height = expr_integer(program, STN_SLICE_ROWS);
    Expr *slices[2];
    find_whole_slices(laning, index, slices);
    Symbol *slice = index_new("slice", slices[0], slices[1]);
    Symbol *lane = index_new("lane", expr_integer(program, 0), height);
    Rewriter substitution = rewriter_new(program);
    rewriter_replace(&substitution, expr_binary(OP_FLOOR_DIV, expr_of(index), height),
                     expr_of(slice));
    rewriter_replace(&substitution, expr_binary(OP_MOD, expr_of(index), height), expr_of(lane));
    Expr *row = expr_binary(OP_ADD, expr_binary(OP_MUL, height, expr_of(slice)), expr_of(lane));
    rewriter_replace(&substitution, expr_of(index), row);
    Stmt *lanes = lane_loop(laning, loop, (Lane){lane, row, rows}, &substitution);
    if (!lanes)
        return (Block){0};
    Block block = loop_over(slice, false, loop->span, (Block){0});
    PUSH(program->arena, block.items[0]->body, lanes);
    PUSH(program->arena, block,
         loop_round_part(loop, expr_binary(OP_MUL, height, slices[0]),
                         expr_binary(OP_MUL, height, slices[1])));
    return block;
}

// What takes the place of a loop over one index, or an empty block.
static Block in_lanes(Laning *laning, Stmt *loop) {
    Arena *arena = laning->passes->arena;
    Symbol *index = loop->indices.items[0];
    const Range *range = &index->range;
    Contents body = block_contents(arena, loop->body);
    Block block = {0};
    Stmt *fresh = NULL;
    const char *how = NULL;
    if (reads_table(range->from, STN_SHARES)) {
        fresh = batch_terms(loop);
        laning->nest->lane_bytes = fresh ? 8 : laning->nest->lane_bytes;
        how = "across the rows of the scatter";
    } else if (range->space || range->guard || !expr_equals(range->step, 1) ||
               expr_reads_cell(range->to) || reads_table(range->from, STN_STARTS) ||
               (loop->ordered && !is_in_front(laning, index)) ||
               !is_independent(laning, index, &body)) {
        return block;
    } else if (sliced_rows(index, &body)) {
        block = across_slices(laning, loop, sliced_rows(index, &body));
        how = "across the rows of each slice";
    } else if (!loop->ordered) {
        fresh = along_axis(laning, loop);
        how = arena_printf(arena, "along `%s`", index->name);
    }
    if (fresh)
        PUSH(arena, block, fresh);
    if (block.count > 0)
        remark(laning->passes->report, laning->kernel, loop->span, "vectors run %s", how);
    return block;
}

static bool find_lanes(Laning *laning, Block *block);

// The same for a loop, which is first given one index and a loop over the rest.
static Block loop_in_lanes(Laning *laning, const Stmt *loop) {
    Block inner = loop->body;
    for (int i = loop->indices.count - 1; i > 0; i--)
        inner = loop_over(loop->indices.items[i], loop->ordered, loop->span, inner);
    bool is_inside = find_lanes(laning, &inner);
    Block block = loop_over(loop->indices.items[0], loop->ordered, loop->span, inner);
    return is_inside ? block : in_lanes(laning, block.items[0]);
}

// Takes the innermost loops that suit. Returns whether it found any.
static bool find_lanes(Laning *laning, Block *block) {
    bool found = false;
    Block result = {0};
    EACH (stmt, *block) {
        bool is_plain_loop =
            stmt->kind == STMT_LOOP && stmt->journals.count == 0 && !loop_is_left_early(stmt);
        Block parts = is_plain_loop ? loop_in_lanes(laning, stmt) : (Block){0};
        found |= parts.count > 0;
        if (stmt->kind == STMT_IF) {
            found |= find_lanes(laning, &stmt->body);
            found |= find_lanes(laning, &stmt->otherwise);
        }
        parts = parts.count > 0 ? parts : (Block){&stmt, 1};
        EACH (part, parts)
            PUSH(laning->passes->arena, result, part);
    }
    *block = result;
    return found;
}

static bool runs_on_mesh(Arena *arena, const Nest *nest) {
    Contents contents = block_contents(arena, nest->statements);
    EACH (expr, contents.exprs)
        if (expr->kind == EXPR_READ && expr->symbol->table)
            return true;
    return false;
}

static void lane_nest(Passes *passes, const Kernel *kernel, Action *action) {
    if (action->kind == ACTION_NEST && !action->nest->counts[1] &&
        runs_on_mesh(passes->arena, action->nest))
        find_lanes(&(Laning){passes, kernel, action->nest}, &action->nest->statements);
}

void pass_lanes(Passes *passes) {
    for_each_action(passes, lane_nest);
}
