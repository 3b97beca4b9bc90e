#include "ir/loop.h"

int nest_bytes_per_point(const Nest *nest, const Contents *contents) {
    int bytes = 0;
    Symbols reads = contents_reads(contents);
    EACH (symbol, reads) {
        bool is_whole_field = symbol->kind == SYMBOL_VALUE || symbol->kind == SYMBOL_ENTRIES ||
                              symbols_contain(nest->cells, symbol);
        bytes += symbol->rank > 0 && is_whole_field ? type_info[symbol->type].bytes : 0;
    }
    EACH (cell, nest->cells)
        bytes += cell->rank > 0 ? type_info[cell->type].bytes : 0;
    return bytes;
}

bool nest_has_inner_loops(const Nest *nest, const Contents *contents) {
    int indices = 0;
    EACH (stmt, contents->stmts)
        indices += stmt->indices.count;
    return indices > nest->box.count;
}
