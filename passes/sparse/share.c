// A `let` without a shape is evaluated wherever it is read. Where that repeats a loop, as in the
// product `q = A p` of conjugate gradients, this computes it once, into a field.
#include "ir/mesh.h"
#include "passes/passes.h"

#include <string.h>

// Pairs the symbols that two expressions bind.
typedef struct {
    GHashTable *symbols, *equal;
} Matching;

static bool same_block(Matching *matching, Block a, Block b);

static bool same_symbol(const Matching *matching, const Symbol *a, const Symbol *b) {
    const Symbol *paired = g_hash_table_lookup(matching->symbols, a);
    return (paired ? paired : a) == b;
}

static bool same_expr(Matching *matching, const Expr *a, const Expr *b) {
    if (!a || !b)
        return a == b;
    if (g_hash_table_lookup(matching->equal, a) == b)
        return true;
    bool same = a->kind == b->kind && a->type == b->type && a->op == b->op &&
                a->count == b->count && a->space == b->space && a->value.i == b->value.i &&
                memcmp(a->rules, b->rules, sizeof a->rules) == 0 &&
                same_symbol(matching, a->symbol, b->symbol) &&
                same_block(matching, a->body, b->body);
    for (int i = 0; same && i < a->count; i++)
        same = same_expr(matching, a->operands[i], b->operands[i]);
    if (same)
        g_hash_table_insert(matching->equal, (void *)a, (void *)b);
    return same;
}

static bool bind_indices(Matching *matching, Symbol *a, Symbol *b) {
    const Range *first = &a->range;
    const Range *second = &b->range;
    bool same = first->space == second->space && first->reverse == second->reverse &&
                same_expr(matching, first->from, second->from) &&
                same_expr(matching, first->to, second->to) &&
                same_expr(matching, first->step, second->step) &&
                same_expr(matching, first->guard, second->guard);
    for (int axis = 0; same && axis < MAX_RANK; axis++)
        same = same_expr(matching, first->line[axis], second->line[axis]);
    g_hash_table_insert(matching->symbols, a, b);
    if (first->position)
        g_hash_table_insert(matching->symbols, first->position, second->position);
    return same;
}

// Only for what a reduction of scalars is made of.
static bool same_stmt(Matching *matching, const Stmt *a, const Stmt *b) {
    bool same = a->kind == b->kind && a->kind <= STMT_WRITE && a->combiner == b->combiner &&
                a->indices.count == b->indices.count &&
                (!a->cell ||
                 (a->cell->rank == 0 && b->cell->rank == 0 && a->cell->type == b->cell->type)) &&
                a->journals.count + b->journals.count == 0;
    for (int i = 0; same && i < a->indices.count; i++)
        same = bind_indices(matching, a->indices.items[i], b->indices.items[i]);
    if (same && a->kind == STMT_DECLARE)
        g_hash_table_insert(matching->symbols, a->cell, b->cell);
    return same && same_symbol(matching, a->cell, b->cell) &&
           same_expr(matching, a->value, b->value) && same_block(matching, a->body, b->body) &&
           same_block(matching, a->otherwise, b->otherwise);
}

static bool same_block(Matching *matching, Block a, Block b) {
    bool same = a.count == b.count;
    for (int i = 0; same && i < a.count; i++)
        same = same_stmt(matching, a.items[i], b.items[i]);
    return same;
}

// A loop that a stage over one index evaluates for each value of that.
typedef struct {
    Node *stage;
    Symbol *index;
    Expr *block;
    bool is_shared;
} Occurrence;

typedef LIST(Occurrence) Occurrences;

static void add_occurrences(Arena *arena, Occurrences *occurrences, Node *stage) {
    const Stmt *loop = stage->statements.count == 1 ? stage->statements.items[0] : NULL;
    Symbol *index =
        loop && loop->kind == STMT_LOOP && loop->indices.count == 1 ? loop->indices.items[0] : NULL;
    if (!index || !range_is_box(index) || !expr_equals(index->range.from, 0) ||
        index->range.to->least < 0)
        return;
    Contents always = contents_new(arena);
    EACH (stmt, loop->body) {
        if (stmt->kind != STMT_WRITE && stmt->kind != STMT_DECLARE)
            break;
        add_unconditional(&always, stmt->value, NULL);
    }
    EACH (block, always.exprs)
        if (block->kind == EXPR_BLOCK && !block->can_fail && block->varying.count == 1 &&
            block->varying.items[0] == index)
            PUSH(arena, *occurrences, (Occurrence){stage, index, block});
}

static bool repeats(const Occurrence *first, const Occurrence *later) {
    g_autoptr(GHashTable) symbols = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) equal = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(symbols, first->index, later->index);
    return !later->is_shared && first->index->range.to == later->index->range.to &&
           same_expr(&(Matching){symbols, equal}, first->block, later->block);
}

// Returns the stage that now computes it, or NULL if it does not come again.
static Node *share(Occurrence *first, Occurrence *end, GHashTable *fields) {
    Symbol *field = symbol_new(first->index->program, SYMBOL_VALUE, "shared", first->block->type);
    field->extents[field->rank++] = first->index->range.to;
    for (Occurrence *later = first + 1; later < end; later++)
        if (repeats(first, later))
            first->is_shared = later->is_shared = g_hash_table_insert(
                fields, later->block, expr_read(field, (Expr *[]){expr_of(later->index)}, NULL));
    if (!first->is_shared)
        return NULL;
    g_hash_table_insert(fields, first->block,
                        expr_read(field, (Expr *[]){expr_of(first->index)}, NULL));
    Symbols indices = indices_over(field);
    return stage_of_formula(first->stage->span, field, indices,
                            expr_substitute(first->block, (Symbols){&first->index, 1},
                                            (Expr *[]){expr_of(indices.items[0])}));
}

static Expr *read_shared(Rewriter *rewriter, Expr *expr) {
    Expr *read = g_hash_table_lookup(rewriter->data, expr);
    return read ? rewrite_expr(rewriter, read) : NULL;
}

static void share_in_region(Kernel *kernel, Region *region, void *data) {
    const Passes *passes = data;
    Occurrences occurrences = {0};
    EACH (node, region->nodes)
        add_occurrences(passes->arena, &occurrences, node);
    Rewriter rewriter = rewriter_new(passes->program);
    rewriter.before = read_shared;
    rewriter.data = arena_map(passes->arena);
    Nodes nodes = {0};
    EACH (node, region->nodes) {
        bool changes = false;
        EACH_REF (first, occurrences) {
            Node *stage = first->stage == node && !first->is_shared
                              ? share(first, occurrences.items + occurrences.count, rewriter.data)
                              : NULL;
            changes |= first->stage == node && first->is_shared;
            if (!stage)
                continue;
            PUSH(passes->arena, nodes, stage);
            remark(passes->report, kernel, node->span,
                   "a loop that comes again is computed once, into a field");
        }
        node->statements = changes ? rewrite_block(&rewriter, node->statements) : node->statements;
        PUSH(passes->arena, nodes, node);
    }
    region->nodes = nodes;
}

void pass_share(Passes *passes) {
    for_each_region(passes->program, share_in_region, passes);
}
