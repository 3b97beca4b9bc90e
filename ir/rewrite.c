#include "ir/walk.h"

Rewriter rewriter_new(Program *program) {
    return (Rewriter){.program = program,
                      .exprs = arena_map(program->arena),
                      .symbols = arena_map(program->arena)};
}

void rewriter_replace(Rewriter *rewriter, Expr *old, Expr *replacement) {
    g_hash_table_insert(rewriter->exprs, old, replacement);
}

void rewriter_rename(Rewriter *rewriter, Symbol *old, Symbol *replacement) {
    g_hash_table_insert(rewriter->symbols, old, replacement);
}

Symbol *rewriter_symbol(const Rewriter *rewriter, Symbol *symbol) {
    Symbol *replacement = g_hash_table_lookup(rewriter->symbols, symbol);
    return replacement ? rewriter_symbol(rewriter, replacement) : symbol;
}

void rewriter_reshape(Rewriter *rewriter, Symbol *old, Reshape reshape) {
    Arena *arena = rewriter->program->arena;
    rewriter->reshapes = rewriter->reshapes ? rewriter->reshapes : arena_map(arena);
    g_hash_table_insert(rewriter->reshapes, old, arena_copy(arena, &reshape, sizeof reshape));
}

static const Reshape *reshape_of(const Rewriter *rewriter, const Symbol *symbol) {
    return rewriter->reshapes && symbol ? g_hash_table_lookup(rewriter->reshapes, symbol) : NULL;
}

static Exprs reshape_subscripts(Rewriter *rewriter, const Reshape *reshape, Exprs old) {
    Exprs subscripts = rewrite_exprs(rewriter, old);
    if (reshape && reshape->dropped_axis >= 0)
        REMOVE_AT(subscripts, reshape->dropped_axis);
    if (reshape && reshape->last_subscript)
        PUSH(rewriter->program->arena, subscripts, reshape->last_subscript);
    return subscripts;
}

static Expr *reshape_read(Rewriter *rewriter, const Reshape *reshape, const Expr *read) {
    Boundary old = read_boundary(read);
    Boundary boundary = {0};
    for (int axis = 0, kept = 0; axis < read->symbol->rank; kept += axis++ != reshape->dropped_axis)
        for (int side = 0; side < 2 && axis != reshape->dropped_axis; side++)
            boundary.ends[kept][side] =
                (End){old.ends[axis][side].rule, rewrite_expr(rewriter, old.ends[axis][side].fill)};
    Exprs indices =
        reshape_subscripts(rewriter, reshape, (Exprs){read->operands, read->symbol->rank});
    return expr_read(reshape->cell, indices.items, &boundary);
}

static Expr *rebuild(Rewriter *rewriter, Expr *expr) {
    const Reshape *reshape = reshape_of(rewriter, expr->symbol);
    if (reshape)
        return reshape_read(rewriter, reshape, expr);
    if (expr->kind == EXPR_BLOCK) {
        Block body = rewrite_block(rewriter, expr->body);
        return expr_block(body, rewrite_expr(rewriter, expr->operands[0]));
    }
    if (expr_symbol(expr))
        return expr_of(rewriter_symbol(rewriter, expr->symbol));
    Expr *operands[3 * MAX_RANK];
    for (int i = 0; i < expr->count; i++)
        operands[i] = rewrite_expr(rewriter, expr->operands[i]);
    if (expr->kind != EXPR_READ)
        return expr_rebuild(expr, operands);
    Expr read = *expr;
    read.symbol = rewriter_symbol(rewriter, expr->symbol);
    return expr_rebuild(&read, operands);
}

Expr *rewrite_expr(Rewriter *rewriter, Expr *expr) {
    Expr *result = expr ? g_hash_table_lookup(rewriter->exprs, expr) : NULL;
    if (result || !expr)
        return result;
    result = rewriter->before ? rewriter->before(rewriter, expr) : NULL;
    if (!result) {
        result = rebuild(rewriter, expr);
        result = rewriter->after ? rewriter->after(rewriter, result) : result;
    }
    rewriter_replace(rewriter, expr, result);
    return result;
}

Exprs rewrite_exprs(Rewriter *rewriter, Exprs exprs) {
    Exprs result = {0};
    EACH (expr, exprs)
        PUSH(rewriter->program->arena, result, rewrite_expr(rewriter, expr));
    return result;
}

static Message rewrite_message(Rewriter *rewriter, Message message) {
    Message result = {0};
    EACH (part, message)
        PUSH(rewriter->program->arena, result,
             (MessagePart){part.text, rewrite_expr(rewriter, part.value)});
    return result;
}

Symbol *rewriter_rebind(Rewriter *rewriter, Symbol *old) {
    Symbol *fresh = g_hash_table_lookup(rewriter->symbols, old);
    if (fresh)
        return fresh;
    fresh = symbol_like(old, old->kind);
    fresh->set = old->set;
    fresh->table = old->table;
    Range *range = &fresh->range;
    *range = old->range;
    range->guard = rewrite_expr(rewriter, range->guard);
    range->from = rewrite_expr(rewriter, range->from);
    range->to = rewrite_expr(rewriter, range->to);
    range->step = rewrite_expr(rewriter, range->step);
    for (int axis = 0; axis < MAX_RANK; axis++) {
        range->line[axis] = rewrite_expr(rewriter, range->line[axis]);
        fresh->extents[axis] = rewrite_expr(rewriter, fresh->extents[axis]);
    }
    if (range->position)
        range->position = rewriter_rebind(rewriter, range->position);
    rewriter_rename(rewriter, old, fresh);
    return fresh;
}

static Stmt *rewrite_stmt(Rewriter *rewriter, const Stmt *old) {
    Arena *arena = rewriter->program->arena;
    Stmt *stmt = NEW(arena, Stmt, .kind = old->kind, .span = old->span, .ordered = old->ordered,
                     .starts_pair = old->starts_pair, .combiner = old->combiner);
    EACH (index, old->indices)
        PUSH(arena, stmt->indices, rewriter_rebind(rewriter, index));
    EACH (journal, old->journals) {
        const Reshape *noted = reshape_of(rewriter, journal.cell);
        journal.cell = noted ? noted->cell : rewriter_symbol(rewriter, journal.cell);
        PUSH(arena, stmt->journals, journal);
    }
    const Reshape *reshape = reshape_of(rewriter, old->cell);
    stmt->subscripts = reshape_subscripts(rewriter, reshape, old->subscripts);
    stmt->value = rewrite_expr(rewriter, old->value);
    stmt->message = rewrite_message(rewriter, old->message);
    stmt->cell = old->kind == STMT_DECLARE ? rewriter_rebind(rewriter, old->cell)
                                           : rewriter_symbol(rewriter, old->cell);
    stmt->cell = reshape ? reshape->cell : stmt->cell;
    stmt->body = rewrite_block(rewriter, old->body);
    stmt->otherwise = rewrite_block(rewriter, old->otherwise);
    return stmt;
}

Block rewrite_block(Rewriter *rewriter, Block block) {
    Block result = {0};
    EACH (stmt, block)
        PUSH(rewriter->program->arena, result, rewrite_stmt(rewriter, stmt));
    return result;
}

void rewrite_node(Rewriter *rewriter, Node *node) {
    node->value = rewrite_expr(rewriter, node->value);
    node->arguments = rewrite_exprs(rewriter, node->arguments);
    node->size_values = rewrite_exprs(rewriter, node->size_values);
    node->message = rewrite_message(rewriter, node->message);
    EACH_REF (output, node->outputs)
        output->prior = rewrite_expr(rewriter, output->prior);
    node->statements = rewrite_block(rewriter, node->statements);
    rewrite_region(rewriter, &node->body);
    rewrite_region(rewriter, &node->otherwise);
}

void rewrite_region(Rewriter *rewriter, Region *region) {
    EACH (node, region->nodes)
        rewrite_node(rewriter, node);
    region->results = rewrite_exprs(rewriter, region->results);
}

Expr *expr_substitute(Expr *expr, Symbols symbols, Expr *const *values) {
    g_autoptr(GHashTable) exprs = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    Rewriter rewriter = {.program = expr->program, .exprs = exprs, .symbols = names};
    for (int i = 0; i < symbols.count; i++)
        rewriter_replace(&rewriter, expr_of(symbols.items[i]), values[i]);
    return rewrite_expr(&rewriter, expr);
}

void define_as(Rewriter *renamer, Nodes *nodes, Span span, Symbol *symbol, Expr *value) {
    if (symbol->rank == 0) {
        PUSH(renamer->program->arena, *nodes, node_let(span, symbol, value));
        return;
    }
    if (!value->symbol->home && !value->symbol->is_argument)
        value->symbol->home = symbol->home;
    rewriter_rename(renamer, symbol, value->symbol);
}
