// A stencil rule reads at indices such as `2 * n - 1 - i`, but only for the few points next to an
// end. Taken one at a time, each of those reads at a constant offset, as a tile needs; and what it
// checks depends on sizes alone, and can be checked before the stage.
#include "ir/chain.h"
#include "ir/linear.h"
#include "passes/pointwise.h"
#include "passes/simplify/simplify.h"

enum { MAX_EDGE_WIDTH = 4, MAX_EDGE_OFFSET = 8 };

typedef struct {
    Span span;
    Symbols indices;
    GHashTable *regular; // Expr -> 1 if it has no check and no stray read, else 2
    Nodes checks;
    bool has_changed, failed;
} Edges;

// A part of the stage's box.
typedef struct {
    Edges *edges;
    Expr *from[MAX_RANK], *to[MAX_RANK];
    Expr *pinned[MAX_RANK]; // the index's one value, or the index itself
    bool is_pinned;
    Rewriter sure, unsure; // for what is evaluated at each of its points, and for the rest
} Zone;

// The subscripts that go with the stage's indices, or NULL if it is no read of such a field.
static Expr **own_subscripts(const Edges *edges, const Expr *expr, Expr **operands) {
    bool fits = expr->kind == EXPR_READ && expr->count > 0 && expr->symbol->kind == SYMBOL_VALUE &&
                expr->symbol->rank >= edges->indices.count;
    return fits ? operands + expr->symbol->rank - edges->indices.count : NULL;
}

static bool is_regular(Edges *edges, Expr *expr) {
    int known = GPOINTER_TO_INT(g_hash_table_lookup(edges->regular, expr));
    if (known)
        return known == 1;
    bool regular = !expr->can_fail;
    Expr **subscripts = own_subscripts(edges, expr, expr->operands);
    for (int i = 0; regular && subscripts && i < edges->indices.count; i++)
        regular =
            constant_difference(subscripts[i], expr_of(edges->indices.items[i]), &(int64_t){0});
    for (int i = 0; regular && i < expr->count; i++)
        regular = is_regular(edges, expr->operands[i]);
    g_hash_table_insert(edges->regular, expr, GINT_TO_POINTER(regular ? 1 : 2));
    return regular;
}

static Expr *visit(Rewriter *rewriter, Expr *expr);

static Expr *rewrite_in(Zone zone, bool is_sure, Expr *expr) {
    zone.sure = rewriter_new(expr->program);
    zone.unsure = rewriter_new(expr->program);
    zone.sure.before = zone.unsure.before = visit;
    zone.sure.data = zone.unsure.data = &zone;
    return rewrite_expr(is_sure ? &zone.sure : &zone.unsure, expr);
}

static Zone narrowed(Zone zone, int position, Expr *from, Expr *to) {
    zone.from[position] = expr_binary(OP_MAX, zone.from[position], from);
    zone.to[position] = expr_binary(OP_MIN, zone.to[position], to);
    return zone;
}

// One way of a choice, which is taken where an index is in from..to.
static Expr *rewrite_way(const Zone *zone, bool is_sure, int position, Expr *from, Expr *to,
                         Expr *way) {
    int64_t width = 0;
    if (is_regular(zone->edges, way))
        return way;
    if (!constant_difference(to, from, &width) || width < 1 || width > MAX_EDGE_WIDTH)
        return rewrite_in(narrowed(*zone, position, from, to), is_sure, way);
    Expr *index = expr_of(zone->edges->indices.items[position]);
    Expr *cases = NULL;
    for (int64_t i = 0; i < width; i++) {
        Zone line = narrowed(*zone, position, expr_offset(from, i), expr_offset(from, i + 1));
        line.pinned[position] = expr_offset(from, i);
        line.is_pinned = true;
        Expr *value = rewrite_in(line, is_sure, way);
        cases = cases ? expr_select(expr_binary(OP_EQ, index, line.pinned[position]), value, cases)
                      : value;
    }
    return cases;
}

static Expr *visit_choice(Zone *zone, Rewriter *rewriter, Expr *choice) {
    Edges *edges = zone->edges;
    Expr *const *parts = choice->operands;
    Expr *condition = expr_substitute(parts[0], edges->indices, zone->pinned);
    if (expr_is_constant(condition))
        return rewrite_expr(rewriter, parts[condition->value.i ? 1 : 2]);
    for (int position = 0; position < edges->indices.count; position++) {
        Symbol *index = edges->indices.items[position];
        Op op = OP_NONE;
        Expr *cut = NULL;
        if (!as_index_test(index, condition, &op, &cut) || op == OP_EQ || op == OP_NE ||
            !expr_is_closed(cut) || cut->reads_field || cut->can_fail)
            continue;
        cut = expr_offset(cut, op == OP_LE || op == OP_GT);
        bool holds_below = op == OP_LT || op == OP_LE;
        bool is_sure = rewriter == &zone->sure;
        Expr *below =
            rewrite_way(zone, is_sure, position, index->range.from, cut, parts[2 - holds_below]);
        Expr *above =
            rewrite_way(zone, is_sure, position, cut, index->range.to, parts[1 + holds_below]);
        return expr_select(condition, holds_below ? below : above, holds_below ? above : below);
    }
    condition = rewrite_expr(rewriter, parts[0]);
    Expr *then = rewrite_expr(&zone->unsure, parts[1]);
    return expr_select(condition, then, rewrite_expr(&zone->unsure, parts[2]));
}

static Expr *check_before(Zone *zone, Expr *check) {
    Program *program = check->program;
    Expr *runs = expr_bool(program, true);
    for (int i = 0; i < zone->edges->indices.count; i++)
        runs = expr_binary(OP_AND, runs, expr_binary(OP_LT, zone->from[i], zone->to[i]));
    PUSH(program->arena, zone->edges->checks,
         node_let(zone->edges->span, symbol_new(program, SYMBOL_VALUE, "checked", check->type),
                  expr_select(runs, check, expr_number(program, check->type, 0))));
    return rewrite_expr(&zone->sure, check->operands[0]);
}

static Expr *visit_read(Zone *zone, Rewriter *rewriter, Expr *read) {
    Edges *edges = zone->edges;
    Expr *operands[3 * MAX_RANK] = {0};
    for (int i = 0; i < read->count; i++)
        operands[i] =
            rewrite_expr(i < read->symbol->rank && !read->has_rules ? rewriter : &zone->unsure,
                         expr_substitute(read->operands[i], edges->indices, zone->pinned));
    Expr **subscripts = own_subscripts(edges, read, operands);
    for (int i = 0; subscripts && i < edges->indices.count; i++) {
        int64_t offset = 0;
        bool is_near = !subscripts[i]->can_fail &&
                       constant_difference(subscripts[i], zone->pinned[i], &offset) &&
                       offset >= -MAX_EDGE_OFFSET && offset <= MAX_EDGE_OFFSET;
        subscripts[i] = expr_offset(expr_of(edges->indices.items[i]), is_near ? offset : 0);
        edges->failed |= !is_near;
    }
    edges->has_changed = true;
    return expr_rebuild(read, operands);
}

static Expr *visit(Rewriter *rewriter, Expr *expr) {
    Zone *zone = rewriter->data;
    if (zone->edges->failed || expr->has_block)
        return expr;
    if (is_regular(zone->edges, expr)) // a distance from the wall is now a constant
        return expr->reads_field ? expr : expr_substitute(expr, zone->edges->indices, zone->pinned);
    if (expr->kind == EXPR_SELECT)
        return visit_choice(zone, rewriter, expr);
    if (expr->kind == EXPR_READ)
        return zone->is_pinned ? visit_read(zone, rewriter, expr) : expr;
    bool can_lift = expr->kind == EXPR_CHECK && expr_is_closed(expr) && !expr->reads_field &&
                    rewriter == &zone->sure;
    return can_lift ? check_before(zone, expr) : NULL;
}

bool unfold_edges(Node *stage, Nodes *before) {
    Pointwise view;
    if (!as_pointwise(stage, &view) || view.indices.count == 0)
        return false;
    Arena *arena = view.indices.items[0]->program->arena;
    Edges edges = {stage->span, view.indices, arena_map(arena)};
    Zone whole = {&edges};
    for (int i = 0; i < view.indices.count; i++) {
        whole.from[i] = view.indices.items[i]->range.from;
        whole.to[i] = view.indices.items[i]->range.to;
        whole.pinned[i] = expr_of(view.indices.items[i]);
    }
    Pointwise unfolded = {view.indices};
    EACH (write, view.writes) {
        Expr *value = rewrite_in(whole, true, write->value);
        edges.failed |= value->can_fail;
        PUSH(arena, unfolded.writes,
             stmt_write(write->span, write->cell, write->subscripts.items, OP_NONE, value));
    }
    if (edges.failed || !edges.has_changed)
        return false;
    set_pointwise(stage, stage->statements.items[0]->span, unfolded);
    EACH (check, edges.checks)
        PUSH(arena, *before, check);
    return true;
}
