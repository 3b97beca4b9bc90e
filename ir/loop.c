#include "ir/loop.h"

#include "ir/mesh.h"

// A guess at the length of a loop whose range is not known beforehand.
enum { INNER_LOOP_WEIGHT = 8 };

int count_flops(const Contents *contents) {
    int flops = 0;
    EACH (expr, contents->exprs)
        if (expr->kind == EXPR_OP && type_is_float(expr->type) && expr->op != OP_NEG &&
            !expr_is_closed(expr))
            flops += expr->op == OP_FMA ? 2 : 1;
    EACH (stmt, contents->stmts)
        flops += stmt->kind == STMT_WRITE && stmt->combiner != OP_NONE &&
                 type_is_float(stmt->cell->type);
    return flops;
}

// Each field counts once if it is read, and once if it is written.
static int count_bytes(const Contents *contents, Symbols cells) {
    int bytes = 0;
    Symbols reads = contents_reads(contents);
    EACH (symbol, reads) {
        bool is_whole_field = symbol->kind == SYMBOL_VALUE || symbol->kind == SYMBOL_ENTRIES ||
                              symbols_contain(cells, symbol);
        bytes += symbol->rank > 0 && is_whole_field ? type_info[symbol->type].bytes : 0;
    }
    EACH (cell, cells)
        bytes += cell->rank > 0 ? type_info[cell->type].bytes : 0;
    return bytes;
}

// Goes down through the last loop of each block, which in a fused stage is as long as the others.
static void measure_box(Arena *arena, Nest *nest, Block block) {
    for (int i = block.count - 1; i >= 0; i--) {
        const Stmt *loop = block.items[i];
        if (loop->kind != STMT_LOOP)
            continue;
        EACH (index, loop->indices) {
            bool is_known = range_is_fixed(index) && !loop_is_left_early(loop);
            if (is_known)
                PUSH(arena, nest->box,
                     index->table && index->table->work ? index->table->work
                                                        : range_size(&index->range));
            nest->has_inner_loops |= !is_known;
        }
        measure_box(arena, nest, loop->body);
        return;
    }
}

Nest *nest_of_stage(Program *program, const Node *stage) {
    Nest *nest = NEW(program->arena, Nest, stage->statements);
    EACH (output, stage->outputs)
        PUSH(program->arena, nest->cells, output.cell);
    measure_box(program->arena, nest, nest->statements);
    Contents contents = block_contents(program->arena, nest->statements);
    EACH (expr, contents.exprs)
        nest->has_inner_loops |= expr->has_block;
    nest->bytes = count_bytes(&contents, nest->cells);
    nest->flops = count_flops(&contents);
    nest->cost = contents.exprs.count * (nest->has_inner_loops ? INNER_LOOP_WEIGHT : 1) / 4 + 1;
    return nest;
}

Symbol *chunk_bound(Expr *count) {
    return index_new("chunk", expr_integer(count->program, 0), expr_offset(count, 1));
}
