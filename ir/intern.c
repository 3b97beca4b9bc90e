#include "ir/intern.h"

#include "ir/linear.h"
#include "ir/walk.h"

#include <string.h>

static guint hash_expr(gconstpointer pointer) {
    const Expr *expr = pointer;
    guint hash = g_int64_hash(&expr->value.i) + (guint)((uint64_t)expr->value.i >> 32);
    hash = hash * 31 + expr->kind + 8 * expr->type + 128 * expr->op;
    hash = hash * 31 + g_direct_hash(expr->symbol) + g_direct_hash(expr->site);
    for (int i = 0; i < expr->count; i++)
        hash = hash * 1000003 + (guint)expr->operands[i]->id;
    return hash;
}

static gboolean equal_exprs(gconstpointer left, gconstpointer right) {
    const Expr *a = left;
    const Expr *b = right;
    bool equal = a->kind == b->kind && a->type == b->type && a->op == b->op &&
                 a->value.i == b->value.i && a->symbol == b->symbol && a->space == b->space &&
                 a->site == b->site && a->body.items == b->body.items && a->count == b->count &&
                 memcmp(a->rules, b->rules, sizeof a->rules) == 0;
    for (int i = 0; equal && i < a->count; i++)
        equal = a->operands[i] == b->operands[i];
    return equal;
}

GHashTable *intern_table_new(void) {
    return g_hash_table_new(hash_expr, equal_exprs);
}

// Shares one of the two lists where it holds the other, which is nearly always.
static Symbols unite(Arena *arena, Symbols a, Symbols b) {
    if (a.count < b.count)
        return unite(arena, b, a);
    bool holds_all = true;
    EACH (symbol, b)
        holds_all = holds_all && symbols_contain(a, symbol);
    if (holds_all)
        return a;
    Symbols both = {0};
    for (int i = 0, j = 0; i < a.count || j < b.count;) {
        bool from_a = j == b.count || (i < a.count && a.items[i]->id <= b.items[j]->id);
        Symbol *next = from_a ? a.items[i++] : b.items[j++];
        if (both.count == 0 || LAST(both) != next)
            PUSH(arena, both, next);
    }
    return both;
}

static void inherit(Expr *expr, const Expr *part) {
    expr->varying = unite(expr->program->arena, expr->varying, part->varying);
    expr->reads_field |= part->reads_field;
    expr->can_fail |= part->can_fail;
    expr->has_block |= part->has_block;
}

static void inherit_from_block(Expr *expr, Block block, Symbols *bound) {
    EACH (stmt, block) {
        Exprs parts = stmt_exprs(expr->program->arena, stmt);
        EACH (part, parts)
            inherit(expr, part);
        EACH (index, stmt->indices) {
            symbols_add(bound, index);
            if (index->range.space) {
                symbols_add(bound, index->range.position);
                expr->reads_field = true;
            }
        }
        if (stmt->kind == STMT_DECLARE)
            symbols_add(bound, stmt->cell);
        expr->can_fail |= stmt->kind == STMT_REQUIRE || stmt->journals.count > 0;
        inherit_from_block(expr, stmt->body, bound);
        inherit_from_block(expr, stmt->otherwise, bound);
    }
}

static void derive_block(Expr *expr) {
    Symbols bound = {0};
    inherit_from_block(expr, expr->body, &bound);
    Symbols free = {0};
    EACH (symbol, expr->varying)
        if (!symbols_contain(bound, symbol))
            PUSH(expr->program->arena, free, symbol);
    expr->varying = free;
    expr->has_block = true;
}

static void derive(Expr *expr) {
    Symbol *symbol = expr->symbol;
    if (symbol && (symbol->kind == SYMBOL_INDEX || symbol->kind == SYMBOL_CELL))
        PUSH(expr->program->arena, expr->varying, symbol);
    expr->reads_field = expr->kind == EXPR_FIND || (symbol && symbol->rank > 0);
    expr->can_fail = expr->kind == EXPR_CHECK;
    for (int i = 0; i < expr->count; i++)
        inherit(expr, expr->operands[i]);
    if (expr->kind == EXPR_BLOCK)
        derive_block(expr);
    bound_expr(expr);
}

Expr *intern(Program *program, Expr key) {
    Expr *expr = g_hash_table_lookup(program->interned, &key);
    if (expr)
        return expr;
    expr = arena_copy(program->arena, &key, sizeof key);
    expr->operands = arena_copy(program->arena, key.operands, (size_t)key.count * sizeof(Expr *));
    expr->program = program;
    expr->id = program->expr_count++;
    derive(expr);
    g_hash_table_add(program->interned, expr);
    return expr;
}
