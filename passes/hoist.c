// A reduction that is the same at every point, as in `u[i] / sum(u)`, moves before its stage.
#include "passes/passes.h"

typedef struct {
    Arena *arena;
    Rewriter replacer;
    Nodes *nodes; // before the stage
    Span span;
} Hoisting;

// A stage, which threads can share, where the value is one loop that accumulates into one variable.
static Node *definition(Span span, Symbol *result, Expr *value) {
    Arena *arena = result->program->arena;
    Expr *final = value->kind == EXPR_BLOCK && value->body.count == 2 ? value->operands[0] : NULL;
    const Stmt *start = final ? value->body.items[0] : NULL;
    if (!start || start->kind != STMT_DECLARE || start->cell != expr_symbol(final) ||
        start->value->has_block || value->body.items[1]->kind != STMT_LOOP)
        return node_let(span, result, value);
    Rewriter rewriter = rewriter_new(result->program);
    Output output = {symbol_like(start->cell, SYMBOL_CELL), result, start->value};
    rewriter_rename(&rewriter, start->cell, output.cell);
    Node *stage = NEW(arena, Node, NODE_STAGE, span,
                      .statements = rewrite_block(&rewriter, (Block){value->body.items + 1, 1}));
    PUSH(arena, stage->outputs, output);
    return stage;
}

// The proofs of its reads hold only if it would have been evaluated, so `runs` guards it.
static void hoist_from_expr(Hoisting *hoisting, Expr *expr, Expr *runs) {
    if (!expr->has_block)
        return;
    Contents always = contents_new(hoisting->arena);
    add_unconditional(&always, expr, hoisting->replacer.exprs);
    EACH (part, always.exprs) {
        if (part->kind != EXPR_BLOCK || !expr_is_closed(part))
            continue;
        Symbol *result = symbol_new(part->program, SYMBOL_VALUE, "hoisted", part->type);
        Expr *value = expr_select(runs, part, expr_number(part->program, part->type, 0));
        PUSH(hoisting->arena, *hoisting->nodes, definition(hoisting->span, result, value));
        rewriter_replace(&hoisting->replacer, part, expr_of(result));
    }
}

// Whether the loop's body runs at all, or NULL if that is not known before the stage.
static Expr *body_runs(const Stmt *loop, Expr *runs) {
    EACH (index, loop->indices) {
        const Range *range = &index->range;
        if (!range_is_fixed(index))
            return NULL;
        runs = expr_binary(OP_AND, runs, expr_binary(OP_LT, range->from, range->to));
    }
    return runs;
}

static void hoist_from_block(Hoisting *hoisting, Block block, Expr *runs) {
    EACH (stmt, block) {
        if (stmt->value)
            hoist_from_expr(hoisting, stmt->value, runs);
        Expr *inner = stmt->kind == STMT_LOOP ? body_runs(stmt, runs) : NULL;
        if (inner)
            hoist_from_block(hoisting, stmt->body, inner);
        // What follows may rely on a condition that this one enforces.
        if (stmt->kind == STMT_REQUIRE || block_has((Block){&stmt, 1}, STMT_BREAK))
            return;
    }
}

// A block that reads without checks, in loops of its own over whole fields, is safe anywhere.
static bool is_safe_anywhere(Expr *block) {
    Contents contents = expr_contents(block);
    EACH (stmt, contents.stmts) {
        EACH (index, stmt->indices)
            if (!range_is_box(index) || stmt->ordered)
                return false;
        if (stmt->subscripts.count > 0)
            return false;
    }
    return !block->can_fail && needs_no_guard(&contents);
}

static void hoist_in_region(Kernel *kernel, Region *region, void *data) {
    const Passes *passes = data;
    Nodes nodes = {0};
    Expr *always = expr_bool(passes->program, true);
    EACH (node, region->nodes) {
        Hoisting hoisting = {passes->arena, rewriter_new(passes->program), &nodes, node->span};
        int before = nodes.count;
        Contents contents = block_contents(passes->arena, node->statements);
        EACH (expr, contents.exprs)
            if (expr->kind == EXPR_BLOCK && expr_is_closed(expr) && is_safe_anywhere(expr))
                hoist_from_expr(&hoisting, expr, always);
        hoist_from_block(&hoisting, node->statements, always);
        if (nodes.count > before) {
            node->statements = rewrite_block(&hoisting.replacer, node->statements);
            remark(
                passes->report, kernel, node->span, "%s once, before the stage",
                counted(passes->arena, nodes.count - before, "reduction runs", "reductions run"));
        }
        PUSH(passes->arena, nodes, node);
    }
    region->nodes = nodes;
}

void pass_hoist(Passes *passes) {
    for_each_region(passes->program, hoist_in_region, passes);
}
