// A sweep is one long chain of dependent operations. This moves an index of independent columns
// inside it, a strip at a time: into vectors if the columns lie side by side in memory, and
// otherwise so that the processor can overlap a few chains.
#include "passes/independence.h"
#include "passes/passes.h"

enum { ADJACENT_STRIP = 512, SCATTERED_STRIP = 8 };

typedef struct {
    Program *program;
    Span span;
    Symbol *column;
    Expr *first, *end; // of the strip
    int strip;
    Rewriter widener; // gives the private cells that outlive a loop over the strip an axis for it
} Sinking;

static bool depends_on_column(const Sinking *sinking, Exprs exprs) {
    EACH (expr, exprs)
        if (symbols_contain(expr->varying, sinking->column) || expr_reads_cell(expr))
            return true;
    return false;
}

// A loop that runs the same for all columns.
static bool is_uniform_loop(const Sinking *sinking, const Stmt *stmt) {
    return stmt->kind == STMT_LOOP && stmt->journals.count == 0 && !loop_is_left_early(stmt) &&
           !depends_on_column(sinking, stmt_exprs(sinking->program->arena, stmt));
}

static bool holds_uniform_loop(const Sinking *sinking, Block block) {
    EACH (stmt, block)
        if (is_uniform_loop(sinking, stmt))
            return true;
    return false;
}

// Whether each declaration that the sinking cuts off from its uses can be made for a whole strip.
static bool can_sink(const Sinking *sinking, Block block) {
    if (!holds_uniform_loop(sinking, block))
        return !block_has(block, STMT_BREAK);
    EACH (stmt, block) {
        if (stmt->kind == STMT_DECLARE && stmt->cell->rank > 0 &&
            (stmt->cell->rank == MAX_RANK ||
             depends_on_column(sinking, stmt_exprs(sinking->program->arena, stmt))))
            return false;
        if (is_uniform_loop(sinking, stmt) ? !can_sink(sinking, stmt->body)
                                           : block_has((Block){&stmt, 1}, STMT_BREAK))
            return false;
    }
    return true;
}

static void flush(Sinking *sinking, Block *pending, Block *out) {
    if (pending->count == 0)
        return;
    Symbol *column = index_new(sinking->column->name, sinking->first, sinking->end);
    Rewriter rewriter = rewriter_new(sinking->program);
    rewriter_replace(&rewriter, expr_of(sinking->column), expr_of(column));
    Block widened = rewrite_block(&sinking->widener, *pending);
    PUSH(sinking->program->arena, *out,
         loop_over(column, false, sinking->span, rewrite_block(&rewriter, widened)).items[0]);
    *pending = (Block){0};
}

static void widen_cell(Sinking *sinking, const Stmt *declaration, Block *pending, Block *out) {
    Arena *arena = sinking->program->arena;
    Symbol *cell = declaration->cell;
    Symbol *wide = symbol_like(cell, SYMBOL_CELL);
    wide->extents[wide->rank++] = expr_integer(sinking->program, sinking->strip);
    rewriter_reshape(
        &sinking->widener, cell,
        (Reshape){wide, -1, expr_binary(OP_SUB, expr_of(sinking->column), sinking->first)});
    PUSH(arena, *out,
         NEW(arena, Stmt, .kind = STMT_DECLARE, .span = declaration->span, .cell = wide,
             .value = cell->rank > 0 ? declaration->value : NULL));
    if (cell->rank == 0)
        PUSH(arena, *pending,
             stmt_write(declaration->span, cell, NULL, OP_NONE, declaration->value));
}

static Block sink(Sinking *sinking, Block block) {
    Arena *arena = sinking->program->arena;
    bool is_cut = holds_uniform_loop(sinking, block);
    Block out = {0};
    Block pending = {0};
    EACH (stmt, block) {
        if (is_uniform_loop(sinking, stmt)) {
            flush(sinking, &pending, &out);
            Stmt *loop = arena_copy(arena, stmt, sizeof *stmt);
            loop->body = sink(sinking, stmt->body);
            PUSH(arena, out, loop);
        } else if (is_cut && stmt->kind == STMT_DECLARE) {
            widen_cell(sinking, stmt, &pending, &out);
        } else {
            PUSH(arena, pending, stmt);
        }
    }
    flush(sinking, &pending, &out);
    return out;
}

static bool has_innermost_sweep(const Sinking *sinking, Block block) {
    EACH (stmt, block)
        if (is_uniform_loop(sinking, stmt) &&
            (block_has(stmt->body, STMT_LOOP) ? has_innermost_sweep(sinking, stmt->body)
                                              : stmt->ordered))
            return true;
    return false;
}

static bool is_last_subscript(const Contents *contents, const Symbol *index) {
    EACH (expr, contents->exprs)
        if (expr->kind == EXPR_READ && expr->count > 0 &&
            symbols_contain(expr->operands[expr->symbol->rank - 1]->varying, index))
            return true;
    return false;
}

static bool is_independent(const PerfectNest *loops, int position, const Contents *contents) {
    const Symbol *index = loops->indices.items[position];
    Symbols cells = outer_cells(contents);
    bool independent =
        !index->range.space && !index->range.guard && expr_equals(index->range.step, 1);
    EACH (cell, cells)
        independent &=
            !loops->loops.items[position]->ordered || separating_axis(contents, cell, index) >= 0;
    return independent;
}

// The loops from `position` on, with that index innermost; or an empty block.
static Block sink_index(Program *program, const PerfectNest *loops, int position,
                        const Contents *contents) {
    Symbol *column = loops->indices.items[position];
    PerfectNest inside = {{loops->indices.items + position, loops->indices.count - position},
                          {loops->loops.items + position, loops->loops.count - position},
                          loops->body};
    Block body = nest_without(&inside, column);
    Sinking sinking = {program, inside.loops.items[0]->span, column,
                       .strip =
                           is_last_subscript(contents, column) ? ADJACENT_STRIP : SCATTERED_STRIP,
                       .widener = rewriter_new(program)};
    if (!is_independent(loops, position, contents) || !has_innermost_sweep(&sinking, body) ||
        !can_sink(&sinking, body))
        return (Block){0};
    Symbol *strip = index_new("strip", column->range.from, column->range.to);
    strip->range.step = expr_integer(program, sinking.strip);
    sinking.first = expr_of(strip);
    sinking.end = expr_binary(OP_MIN, expr_offset(sinking.first, sinking.strip), column->range.to);
    PerfectNest outside = {{loops->indices.items, position},
                           {loops->loops.items, position},
                           loop_over(strip, false, sinking.span, sink(&sinking, body))};
    return nest_without(&outside, NULL);
}

static void interleave_columns(Passes *passes, const Kernel *kernel, Action *action) {
    if (action->kind != ACTION_NEST || action->nest->chunk[2])
        return;
    Nest *nest = action->nest;
    PerfectNest loops = perfect_nest(passes->arena, nest->statements);
    Contents contents = block_contents(passes->arena, nest->statements);
    EACH (stmt, contents.stmts)
        if (stmt->kind == STMT_POINT ||
            (stmt->kind == STMT_DECLARE && stmt->value && expr_is_field(stmt->value)))
            return; // points have an order, and a copy of a whole cell has no column
    for (int position = loops.indices.count - 1; loops.is_plain && position >= 0; position--) {
        Block sunk = sink_index(passes->program, &loops, position, &contents);
        if (sunk.count > 0) {
            nest->statements = sunk;
            remark(passes->report, kernel, action->span, "the index `%s` moves inside the sweep",
                   loops.indices.items[position]->name);
            return;
        }
    }
}

void pass_columns(Passes *passes) {
    for_each_action(passes, interleave_columns);
}
