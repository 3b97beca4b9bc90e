#include "targets/c/lane_loop.h"

#include "ir/lanes.h"
#include "ir/mesh.h"
#include "targets/c/scalars.h"
#include "targets/c/vectors.h"

enum { WIDEST_VECTOR_BYTES = 64 };

static void print_in_lanes(Lanes *lanes, Block block);
static const char *element_at(Lanes *lanes, const Symbol *field, Expr *const *subscripts,
                              const char *lane);

// A subscript of one lane as scalar C. Loading an index again is quicker than taking it out of a
// vector.
static const char *subscript_at(Lanes *lanes, Expr *expr, const char *lane) {
    Writer *writer = lanes->writer;
    if (!varies_in_lanes(lanes->index, expr))
        return print_scalar(writer, expr);
    if (expr_symbol(expr) == lanes->index)
        return text(writer, "(%s + %s)", name_of(lanes->index), lane);
    bool is_whole = !type_is_float(expr->type) && expr->type != TYPE_BOOL;
    if (expr->kind == EXPR_READ && expr->count > 0 && is_whole)
        return element_at(lanes, expr->symbol, expr->operands, lane);
    if (expr->kind == EXPR_CONVERT && expr->type == TYPE_I64 && expr->operands[0]->type == TYPE_I32)
        return text(writer, "(int64_t)%s", subscript_at(lanes, expr->operands[0], lane));
    if (expr->kind != EXPR_OP || expr->op > OP_MUL)
        return text(writer, "%s[%s]", print_vector(lanes, expr), lane);
    const char *operands[3] = {"", "", ""};
    for (int i = 0; i < expr->count; i++)
        operands[i] = subscript_at(lanes, expr->operands[i], lane);
    return text(writer, "(%s)", operator_text(writer, expr, operands));
}

static const char *element_at(Lanes *lanes, const Symbol *field, Expr *const *subscripts,
                              const char *lane) {
    const char *texts[MAX_RANK] = {0};
    for (int axis = 0; axis < field->rank; axis++)
        texts[axis] = subscript_at(lanes, subscripts[axis], lane);
    return element_text(lanes->writer, field, texts);
}

static const char *first_address(Lanes *lanes, const Symbol *field, Expr *const *subscripts) {
    return text(lanes->writer, "&%s", element_at(lanes, field, subscripts, "0"));
}

static const char *existing_lanes(const Lanes *lanes) {
    return lanes->is_edge ? "count" : "lanes";
}

// The read of a slice's columns that alone makes the lanes' elements differ, or NULL.
static const Expr *columns_of(const Lanes *lanes, const Expr *read) {
    const Expr *subscript = read->operands[0];
    const Expr *columns = subscript->kind == EXPR_CONVERT ? subscript->operands[0] : subscript;
    return read->count == 1 && !lanes->is_edge && reads_table(columns, STN_COLUMNS) &&
                   is_contiguous(lanes->index, columns->symbol, columns->operands)
               ? columns
               : NULL;
}

// The component at which a read's pair starts, or -1 if it is not known to have one.
static int64_t pair_start(const Expr *read) {
    const Expr *component = read->operands[read->count - 1];
    const Expr *extent = read->symbol->extents[read->count - 1];
    if (read->type != TYPE_F64 || !expr_is_constant(component) || !expr_is_constant(extent))
        return -1;
    return MIN(component->value.i & ~INT64_C(1), extent->value.i - 2);
}

static const char *gather_from_pairs(Lanes *lanes, const Expr *read) {
    Expr *first[MAX_RANK];
    for (int axis = 0; axis < read->count; axis++)
        first[axis] = axis < read->count - 1 ? read->operands[axis]
                                             : expr_integer(read->program, pair_start(read));
    return text(lanes->writer, "STN_GATHER_OF_PAIR(%d, %s, &%s)",
                first[read->count - 1] != read->operands[read->count - 1], existing_lanes(lanes),
                element_at(lanes, read->symbol, first, "lane"));
}

static const char *load(Lanes *lanes, const Expr *read) {
    Writer *writer = lanes->writer;
    if (is_contiguous(lanes->index, read->symbol, read->operands))
        return vector_load(lanes, read->type, first_address(lanes, read->symbol, read->operands),
                           lanes->is_edge);
    if (pair_start(read) >= 0)
        return gather_from_pairs(lanes, read);
    const char *type = stored_type(lanes, read->type);
    const char *value = text(writer, "STN_GATHER(%s, %s, %s)", type, existing_lanes(lanes),
                             element_at(lanes, read->symbol, read->operands, "lane"));
    const Expr *columns = columns_of(lanes, read);
    if (columns)
        value = text(writer, "(stn_are_consecutive(%s) ? STN_LOAD(%s, %s) : %s)",
                     first_address(lanes, columns->symbol, columns->operands), type,
                     first_address(lanes, read->symbol, read->operands), value);
    return from_stored(lanes, read->type, value);
}

static const char *declare_result(Lanes *lanes, const Expr *expr) {
    const char *name = fresh_name(lanes->writer, "v");
    line(lanes->writer, "%s %s;", vector_type(lanes, expr->type), name);
    return name;
}

static const char *branch(Lanes *lanes, const Expr *choice) {
    Writer *writer = lanes->writer;
    const char *name = declare_result(lanes, choice);
    int mark = open_scope(writer, "if (%s) ", print_scalar(writer, choice->operands[0]));
    line(writer, "%s = %s;", name, print_vector(lanes, choice->operands[1]));
    open_else(writer, mark);
    line(writer, "%s = %s;", name, print_vector(lanes, choice->operands[2]));
    close_scope(writer, mark);
    return name;
}

static const char *block_value(Lanes *lanes, const Expr *block) {
    const char *name = declare_result(lanes, block);
    int mark = open_scope(lanes->writer, "%s", "");
    print_in_lanes(lanes, block->body);
    line(lanes->writer, "%s = %s;", name, print_vector(lanes, block->operands[0]));
    close_scope(lanes->writer, mark);
    return name;
}

static const char *fetch(Lanes *lanes, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_READ: return expr->count > 0 ? load(lanes, expr) : name_of(expr->symbol);
    case EXPR_BLOCK: return block_value(lanes, expr);
    case EXPR_SELECT:
        return varies_in_lanes(lanes->index, expr->operands[0]) ? NULL : branch(lanes, expr);
    default: return NULL;
    }
}

static const char *partial_of(Writer *writer, const Symbol *cell) {
    return text(writer, "%s_lanes", name_of(cell));
}

static void store(Lanes *lanes, const Stmt *write) {
    Writer *writer = lanes->writer;
    Symbol *cell = write->cell;
    Expr **at = write->subscripts.items;
    const char *value = print_vector(lanes, stmt_stored_value(write));
    if (cell->rank == 0) {
        line(writer, "%s = %s;", name_of(cell), value);
    } else if (is_contiguous(lanes->index, cell, at)) {
        print_vector_store(lanes, first_address(lanes, cell, at), cell->type, value, NULL);
    } else {
        const char *element = element_at(lanes, cell, at, "lane");
        line(writer, "for (int lane = 0; lane < %s; lane++)", existing_lanes(lanes));
        line(writer, "    %s = %s[lane];", element, value);
    }
    forget_reads_of(writer, cell);
}

static void print_write(Lanes *lanes, const Stmt *write) {
    Writer *writer = lanes->writer;
    if (write->cell->rank == 0 && symbols_contain(writer->nest->cells, write->cell))
        add_to_total(lanes, &(Total){write->cell, write->combiner}, partial_of(writer, write->cell),
                     print_vector(lanes, write->value));
    else
        store(lanes, write);
}

static void store_pairs(Lanes *lanes, const Stmt *first, const Stmt *second) {
    const char *a = print_vector(lanes, first->value);
    const char *b = print_vector(lanes, second->value);
    line(lanes->writer, "STN_STORE_PAIRS(%s, %s, %s);",
         first_address(lanes, first->cell, first->subscripts.items), a, b);
    forget_reads_of(lanes->writer, first->cell);
}

static void prefetch_entries(Lanes *lanes, const Symbol *at, Block body) {
    Contents contents = block_contents(lanes->writer->arena, body);
    EACH (read, contents.exprs)
        if ((reads_table(read, STN_COLUMNS) || reads_table(read, STN_VALUES)) &&
            expr_symbol(read->operands[0]) == at && read->count == 2 &&
            read->operands[1] == expr_of(lanes->index))
            line(lanes->writer, "STN_PREFETCH_ENTRIES(%s);",
                 first_address(lanes, read->symbol, read->operands));
}

static void print_inner_loop(Lanes *lanes, const Stmt *loop, int level) {
    if (level == loop->indices.count) {
        print_in_lanes(lanes, loop->body);
        return;
    }
    OpenLoop open = open_loop(lanes->writer, loop, level);
    prefetch_entries(lanes, loop->indices.items[level], loop->body);
    print_inner_loop(lanes, loop, level + 1);
    close_loop(lanes->writer, open);
}

static void print_branch(Lanes *lanes, const Stmt *stmt) {
    Writer *writer = lanes->writer;
    int mark = open_scope(writer, "if (%s) ", print_scalar(writer, stmt->value));
    print_in_lanes(lanes, stmt->body);
    open_else(writer, mark);
    print_in_lanes(lanes, stmt->otherwise);
    close_scope(writer, mark);
}

static void print_in_lanes(Lanes *lanes, Block block) {
    for (int i = 0; i < block.count; i++) {
        const Stmt *stmt = block.items[i];
        if (stmt->starts_pair && !lanes->is_edge) {
            store_pairs(lanes, stmt, block.items[++i]);
        } else if (stmt->kind == STMT_WRITE) {
            print_write(lanes, stmt);
        } else if (stmt->kind == STMT_LOOP) {
            print_inner_loop(lanes, stmt, 0);
        } else if (stmt->kind == STMT_IF) {
            print_branch(lanes, stmt);
        } else {
            forget_reads_of(lanes->writer, stmt->cell);
            line(lanes->writer, "STN_LOCAL %s %s = %s;", vector_type(lanes, stmt->cell->type),
                 name_of(stmt->cell), print_vector(lanes, stmt->value));
        }
    }
}

// A store of a vector may be to anywhere, for all that the C compiler knows, so it hoists no load.
static void print_invariants(Lanes *lanes, Block body) {
    Contents certain = certain_values(lanes->writer->arena, body);
    EACH (expr, certain.exprs)
        if (expr->kind == EXPR_READ && expr->count > 0 && !varies_in_lanes(lanes->index, expr) &&
            !expr_reads_cell(expr))
            print_scalar(lanes->writer, expr);
}

static void print_vector_step(Lanes *lanes, const Stmt *loop, const char *head, const char *end) {
    int mark = open_scope(lanes->writer, "%s", head);
    if (lanes->is_edge)
        line(lanes->writer, "STN_LOCAL const int64_t count = %s - %s;", end, name_of(lanes->index));
    forget_what_changes(lanes->writer, loop->body);
    print_in_lanes(lanes, loop->body);
    close_scope(lanes->writer, mark);
}

void print_lane_loop(Writer *writer, const Stmt *loop) {
    Lanes lanes = {writer, loop->indices.items[0], writer->nest->lane_bytes, .fetch = fetch};
    const Range *range = &lanes.index->range;
    const char *index = name_of(lanes.index);
    const char *from = print_scalar(writer, range->from);
    const char *to = print_scalar(writer, range->to);
    int mark = open_scope(writer, "if (%s < %s) ", from, to);
    print_invariants(&lanes, loop->body);
    line(writer, "int64_t %s = %s;", index, from);
    print_vector_step(&lanes, loop,
                      text(writer, "for (; %s + lanes <= %s; %s += lanes) ", index, to, index), to);
    lanes.is_edge = range_constant_count(range) % (WIDEST_VECTOR_BYTES / lanes.bytes) != 0;
    if (lanes.is_edge)
        print_vector_step(&lanes, loop, text(writer, "if (%s < %s) ", index, to), to);
    close_scope(writer, mark);
}

void open_lanes(Writer *writer, const Nest *nest) {
    writer->nest = nest;
    if (!nest->lane_bytes)
        return;
    line(writer, "STN_VECTOR_TYPES(STN_VECTOR_BYTES / %d);", nest->lane_bytes);
    EACH_REF (total, nest->totals)
        if (total->cell->type != TYPE_BOOL)
            start_total(&(Lanes){writer, .bytes = nest->lane_bytes}, total,
                        partial_of(writer, total->cell));
}

void close_lanes(Writer *writer, Symbols scalars) {
    const Nest *nest = writer->nest;
    for (int i = 0; nest->lane_bytes && i < nest->totals.count; i++)
        if (scalars.items[i]->type != TYPE_BOOL)
            finish_total(writer, &nest->totals.items[i], partial_of(writer, scalars.items[i]),
                         text(writer, "scalars[%d]", i));
}
