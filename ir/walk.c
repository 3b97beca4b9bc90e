#include "ir/walk.h"

#include <stdlib.h>

static void add_present(Arena *arena, Exprs *list, Expr *const *exprs, int count) {
    for (int i = 0; i < count; i++)
        if (exprs[i])
            PUSH(arena, *list, exprs[i]);
}

static void add_message(Arena *arena, Exprs *list, Message message) {
    EACH_REF (part, message)
        add_present(arena, list, &part->value, 1);
}

Exprs range_exprs(const Symbol *index) {
    const Range *range = &index->range;
    Exprs exprs = {0};
    add_present(index->program->arena, &exprs,
                (Expr *[]){range->guard, range->from, range->to, range->step}, 4);
    add_present(index->program->arena, &exprs, range->line, MAX_RANK);
    return exprs;
}

Exprs stmt_exprs(Arena *arena, const Stmt *stmt) {
    Exprs exprs = {0};
    EACH (index, stmt->indices) {
        Exprs range = range_exprs(index);
        add_present(arena, &exprs, range.items, range.count);
    }
    if (stmt->kind == STMT_DECLARE)
        add_present(arena, &exprs, stmt->cell->extents, stmt->cell->rank);
    add_present(arena, &exprs, stmt->subscripts.items, stmt->subscripts.count);
    add_present(arena, &exprs, &stmt->value, 1);
    add_message(arena, &exprs, stmt->message);
    return exprs;
}

Symbols node_definitions(const Node *node) {
    Symbols defined = {0};
    EACH (result, node->results)
        PUSH(result->program->arena, defined, result);
    EACH (output, node->outputs)
        PUSH(output.result->program->arena, defined, output.result);
    return defined;
}

Exprs node_exprs(Arena *arena, const Node *node) {
    Exprs exprs = {0};
    add_present(arena, &exprs, &node->value, 1);
    add_present(arena, &exprs, node->arguments.items, node->arguments.count);
    add_present(arena, &exprs, node->size_values.items, node->size_values.count);
    add_message(arena, &exprs, node->message);
    EACH_REF (output, node->outputs)
        add_present(arena, &exprs, &output->prior, 1);
    Symbols defined = node_definitions(node);
    EACH (symbol, defined)
        add_present(arena, &exprs, symbol->extents, symbol->rank);
    return exprs;
}

bool block_has(Block block, StmtKind kind) {
    EACH (stmt, block)
        if (stmt->kind == kind || block_has(stmt->body, kind) || block_has(stmt->otherwise, kind))
            return true;
    return false;
}

static bool breaks_out_of(const Stmt *loop, Block block) {
    EACH (stmt, block)
        if ((stmt->kind == STMT_BREAK && stmt->cell == loop->indices.items[0]) ||
            breaks_out_of(loop, stmt->body) || breaks_out_of(loop, stmt->otherwise))
            return true;
    return false;
}

bool loop_is_left_early(const Stmt *loop) {
    return breaks_out_of(loop, loop->body);
}

void append_statement(Arena *arena, Block *block, Stmt *stmt) {
    Block statements =
        stmt->kind == STMT_LOOP && stmt->indices.count == 0 ? stmt->body : (Block){&stmt, 1};
    EACH (each, statements)
        PUSH(arena, *block, each);
}

Contents contents_new(Arena *arena) {
    return (Contents){.arena = arena, .seen = arena_map(arena)};
}

static void add_exprs(Contents *contents, Exprs exprs) {
    EACH (expr, exprs)
        contents_add_expr(contents, expr);
}

void contents_add_expr(Contents *contents, Expr *expr) {
    if (!g_hash_table_add(contents->seen, expr))
        return;
    contents_add_block(contents, expr->body);
    for (int i = 0; i < expr->count; i++)
        contents_add_expr(contents, expr->operands[i]);
    // Boundary rules and sparse rows need the extents of what is read.
    for (int axis = 0; expr->has_rules && axis < expr->symbol->rank; axis++)
        contents_add_expr(contents, expr->symbol->extents[axis]);
    for (int axis = 0; expr->space && axis < expr->space->rank; axis++)
        contents_add_expr(contents, expr->space->extents[axis]);
    PUSH(contents->arena, contents->exprs, expr);
}

void contents_add_block(Contents *contents, Block block) {
    EACH (stmt, block) {
        PUSH(contents->arena, contents->stmts, stmt);
        add_exprs(contents, stmt_exprs(contents->arena, stmt));
        EACH (index, stmt->indices)
            for (int axis = 0; index->range.space && axis < index->range.space->rank; axis++)
                contents_add_expr(contents, index->range.space->extents[axis]);
        contents_add_block(contents, stmt->body);
        contents_add_block(contents, stmt->otherwise);
    }
}

void contents_add_node(Contents *contents, Node *node) {
    PUSH(contents->arena, contents->nodes, node);
    add_exprs(contents, node_exprs(contents->arena, node));
    contents_add_block(contents, node->statements);
    contents_add_region(contents, &node->body);
    contents_add_region(contents, &node->otherwise);
}

void contents_add_region(Contents *contents, const Region *region) {
    EACH (node, region->nodes)
        contents_add_node(contents, node);
    add_exprs(contents, region->results);
}

Contents expr_contents(Expr *expr) {
    Contents contents = contents_new(expr->program->arena);
    contents_add_expr(&contents, expr);
    return contents;
}

Contents block_contents(Arena *arena, Block block) {
    Contents contents = contents_new(arena);
    contents_add_block(&contents, block);
    return contents;
}

Contents node_contents(Arena *arena, Node *node) {
    Contents contents = contents_new(arena);
    contents_add_node(&contents, node);
    return contents;
}

Contents region_contents(Arena *arena, const Region *region) {
    Contents contents = contents_new(arena);
    contents_add_region(&contents, region);
    return contents;
}

Symbols contents_reads(const Contents *contents) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Symbols symbols = {0};
    EACH (expr, contents->exprs)
        if (expr->kind == EXPR_READ && g_hash_table_add(seen, expr->symbol))
            PUSH(contents->arena, symbols, expr->symbol);
    return symbols;
}

bool needs_no_guard(const Contents *contents) {
    EACH (expr, contents->exprs) {
        for (int axis = 0; expr->kind == EXPR_READ && expr->count > 0 && axis < expr->symbol->rank;
             axis++)
            if (!expr_equals(expr_inside(expr->operands[axis], expr->symbol->extents[axis]), true))
                return false;
        if (expr->kind == EXPR_FIND || expr_may_divide_by_zero(expr))
            return false;
    }
    return true;
}

bool expr_mentions(Expr *expr, const Symbol *symbol) {
    Contents contents = expr_contents(expr);
    return symbols_contain(contents_reads(&contents), symbol);
}

static int compare_ids(const void *a, const void *b) {
    return (*(Expr *const *)a)->id - (*(Expr *const *)b)->id;
}

void exprs_sort(Exprs exprs) {
    if (exprs.count > 1)
        qsort(exprs.items, (size_t)exprs.count, sizeof(Expr *), compare_ids);
}

void add_unconditional(Contents *contents, Expr *expr, GHashTable *skip) {
    if ((skip && g_hash_table_contains(skip, expr)) || !g_hash_table_add(contents->seen, expr))
        return;
    // Once its rules are written out, a read may not need all of its operands.
    int count = expr->kind == EXPR_BLOCK || expr->has_rules ? 0
                : expr->kind == EXPR_SELECT                 ? 1
                                                            : expr->count;
    for (int i = 0; i < count; i++)
        add_unconditional(contents, expr->operands[i], skip);
    PUSH(contents->arena, contents->exprs, expr);
}

static void visit_region(Kernel *kernel, Region *region, RegionVisitor *visit, void *data) {
    EACH (node, region->nodes) {
        if (node->kind == NODE_REPEAT || node->kind == NODE_BRANCH)
            visit_region(kernel, &node->body, visit, data);
        if (node->kind == NODE_BRANCH)
            visit_region(kernel, &node->otherwise, visit, data);
    }
    visit(kernel, region, data);
}

void for_each_region(Program *program, RegionVisitor *visit, void *data) {
    EACH (kernel, program->kernels)
        visit_region(kernel, &kernel->body, visit, data);
}
