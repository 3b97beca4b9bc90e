// A loop over the rows of a matrix that only accumulates at the columns runs over the columns, each
// of which then has its sum to itself. The terms of each sum keep their order.
#include "passes/independence.h"
#include "passes/passes.h"

static bool scatters_to_columns(Arena *arena, const Node *stage, const PerfectNest *loops) {
    if (loops->indices.count != 2 || !loops->is_plain || loops->loops.items[0]->ordered ||
        loops->loops.items[1]->ordered || stage->outputs.count == 0)
        return false;
    Symbol *row = loops->indices.items[0];
    const Range *entries = &loops->indices.items[1]->range;
    if (!entries->space || entries->space->rank != 2 || entries->guard ||
        entries->line[0] != expr_of(row) || !range_is_box(row) ||
        !expr_equals(row->range.from, 0) || row->range.to != entries->space->extents[0])
        return false;
    Contents contents = block_contents(arena, stage->statements);
    EACH (output, stage->outputs) {
        Op combiner = only_combiner(&contents, output.cell);
        if (combiner == OP_NONE || combiner == OP_COUNT ||
            separating_axis(&contents, output.cell, loops->indices.items[1]) < 0)
            return false;
    }
    return true;
}

static Block by_columns(const PerfectNest *loops) {
    Symbol *row = loops->indices.items[0];
    Symbol *column = loops->indices.items[1];
    Span span = loops->loops.items[0]->span;
    Symbol *outer = index_new(column->name, row->range.from, column->range.space->extents[1]);
    Symbol *inner = index_new(row->name, row->range.from, row->range.to);
    outer->set = column->set;
    inner->set = row->set;
    inner->range.space = column->range.space;
    inner->range.line[1] = expr_of(outer);
    inner->range.position = symbol_like(column->range.position, SYMBOL_INDEX);
    inner->range.position->range = column->range.position->range;
    Rewriter rewriter = rewriter_new(row->program);
    rewriter_rename(&rewriter, column, outer);
    rewriter_rename(&rewriter, row, inner);
    rewriter_rename(&rewriter, column->range.position, inner->range.position);
    return loop_over(outer, false, span,
                     loop_over(inner, false, span, rewrite_block(&rewriter, loops->body)));
}

static void transpose_in_region(Kernel *kernel, Region *region, void *data) {
    const Passes *passes = data;
    EACH (stage, region->nodes) {
        PerfectNest loops = perfect_nest(passes->arena, stage->statements);
        if (!scatters_to_columns(passes->arena, stage, &loops))
            continue;
        stage->statements = by_columns(&loops);
        remark(passes->report, kernel, stage->span,
               "the scatter becomes a sum down each column of `%s`",
               loops.indices.items[1]->range.space->name);
    }
}

void pass_transpose(Passes *passes) {
    for_each_region(passes->program, transpose_in_region, passes);
}
