#include "passes/wavefront.h"

#include "ir/linear.h"
#include "passes/recurrence.h"

enum { MAX_SKEW = 32 };

// The axis on which every write to the cell has this index, bare; or -1.
static int written_axis(const Contents *contents, const Symbol *cell, const Symbol *index) {
    for (int axis = 0; axis < cell->rank; axis++) {
        bool everywhere = true;
        EACH (stmt, contents->stmts)
            if (stmt->kind == STMT_WRITE && stmt->cell == cell)
                everywhere &= expr_symbol(expr_unchecked(stmt->subscripts.items[axis])) == index;
        if (everywhere)
            return axis;
    }
    return -1;
}

// How far from its own point a read may be, or -1. Only a periodic rule leads farther away.
static int64_t read_distance(const Expr *read, int axis, Symbol *index) {
    int64_t offset = 0;
    if (read->count == 0 || read->rules[axis][0] == RULE_PERIODIC ||
        read->rules[axis][1] == RULE_PERIODIC ||
        !constant_difference(expr_unchecked(read->operands[axis]), expr_of(index), &offset) ||
        offset < -MAX_SKEW || offset > MAX_SKEW)
        return -1;
    return ABS(offset);
}

// The least skew under which all that meet in the cell keep their order, or -1.
static int64_t skew_for(const Contents *contents, const Symbol *cell, Symbol *row, Symbol *column) {
    int row_axis = written_axis(contents, cell, row);
    int column_axis = written_axis(contents, cell, column);
    int64_t skew = row_axis < 0 || column_axis < 0 ? -1 : 0;
    EACH (read, contents->exprs) {
        if (skew < 0 || read->kind != EXPR_READ || read->symbol != cell)
            continue;
        int64_t rows = read_distance(read, row_axis, row);
        int64_t columns = read_distance(read, column_axis, column);
        skew = rows < 0 || columns < 0 ? -1 : rows > 0 ? MAX(skew, columns) : skew;
    }
    return skew;
}

static Expr *value_after(const Range *range, Expr *steps) {
    return range->reverse ? expr_binary(OP_SUB, expr_offset(range->to, -1), steps)
                          : expr_binary(OP_ADD, range->from, steps);
}

typedef struct {
    int skew;
    int width; // of a column, in values of the second index
    Expr *rows, *columns, *times;
} Wavefront;

// `bounds` are the first and the end of the rows, and then of the times.
static Block skewed_loops(Wavefront front, const PerfectNest *loops, Expr *const *bounds) {
    int width = front.width;
    Symbol *row = loops->indices.items[0];
    Symbol *column = loops->indices.items[1];
    Program *program = row->program;
    Span span = loops->loops.items[0]->span;
    Symbol *band = index_new("row", bounds[0], bounds[1]);
    Symbol *time = index_new("time", bounds[2], bounds[3]);
    Expr *along =
        expr_binary(OP_SUB, expr_of(time),
                    expr_binary(OP_MUL, expr_integer(program, front.skew), expr_of(band)));
    PerfectNest inner = {{loops->indices.items + 2, loops->indices.count - 2},
                         {loops->loops.items + 2, loops->loops.count - 2},
                         loops->body};
    Rewriter rewriter = rewriter_new(program);
    rewriter_replace(&rewriter, expr_of(row), value_after(&row->range, expr_of(band)));
    Expr *first = expr_binary(OP_MUL, expr_integer(program, width), along);
    Symbol *within = index_new(column->name, expr_integer(program, 0),
                               expr_binary(OP_MIN, expr_integer(program, width),
                                           expr_binary(OP_SUB, range_size(&column->range), first)));
    rewriter_replace(&rewriter, expr_of(column),
                     value_after(&column->range,
                                 width > 1 ? expr_binary(OP_ADD, first, expr_of(within)) : first));
    Block body = rewrite_block(&rewriter, nest_without(&inner, NULL));
    Block point = {0};
    PUSH(program->arena, point,
         NEW(program->arena, Stmt, .kind = STMT_IF, .span = span,
             .value = expr_inside(along, front.columns),
             .body = width > 1 ? loop_over(within, true, span, body) : body));
    return loop_over(time, true, span, loop_over(band, true, span, point));
}

// The least skew for all cells, or -1 if the nest is no such sweep.
static int64_t least_skew(const Nest *nest, const PerfectNest *loops) {
    if (loops->indices.count < 2 || !loops->is_plain || !range_is_box(loops->indices.items[0]) ||
        !range_is_box(loops->indices.items[1]))
        return -1;
    Contents contents = block_contents(loops->indices.items[0]->program->arena, nest->statements);
    int64_t skew = 0;
    EACH (cell, nest->cells) {
        int64_t own = skew_for(&contents, cell, loops->indices.items[0], loops->indices.items[1]);
        if (own < 0)
            return -1;
        skew = MAX(skew, own);
    }
    return skew;
}

static Wavefront wavefront_of(const PerfectNest *loops, int64_t least_skew, int width) {
    Program *program = loops->indices.items[0]->program;
    // One more than the least, so that the points of one time do not wait for one another.
    Wavefront front = {(int)((least_skew + width - 1) / width) + 1, width,
                       range_size(&loops->indices.items[0]->range)};
    front.columns = expr_binary(OP_FLOOR_DIV,
                                expr_offset(range_size(&loops->indices.items[1]->range), width - 1),
                                expr_integer(program, width));
    front.times = expr_binary(OP_ADD, front.columns,
                              expr_binary(OP_MUL, expr_integer(program, front.skew), front.rows));
    return front;
}

bool make_wavefront(Nest *nest, const PerfectNest *loops) {
    int64_t skew = least_skew(nest, loops);
    if (skew < 0)
        return false;
    Recurrence recurrence = recurrence_of(LAST(loops->loops));
    bool has_strips = loops->indices.count == 2 && settled_parts(&recurrence).count > 0;
    Wavefront front = wavefront_of(loops, skew, has_strips ? RECURRENCE_STRIP : 1);
    Expr *bounds[4];
    for (int i = 0; i < 4; i++) {
        nest->chunk[i] = chunk_bound(i < 2 ? front.rows : front.times);
        bounds[i] = expr_of(nest->chunk[i]);
    }
    nest->skew = front.skew;
    nest->counts[0] = front.rows;
    nest->counts[1] = front.columns;
    nest->statements = skewed_loops(front, loops, bounds);
    return true;
}

Block whole_wavefront(const Nest *nest, const PerfectNest *loops) {
    int64_t skew = least_skew(nest, loops);
    if (skew < 0)
        return (Block){0};
    Wavefront front = wavefront_of(loops, skew, 1);
    Expr *zero = expr_integer(front.rows->program, 0);
    return skewed_loops(front, loops, (Expr *[]){zero, front.rows, zero, front.times});
}
