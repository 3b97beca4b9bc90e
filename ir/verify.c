#include "ir/verify.h"

#include "ir/print.h"
#include "ir/walk.h"

Verifier verifier_new(Arena *arena) {
    return (Verifier){arena, arena_map(arena)};
}

void verify_that(Verifier *verifier, bool holds, const char *format, ...) {
    if (holds || verifier->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    verifier->fault = arena_vprintf(verifier->arena, format, arguments);
    va_end(arguments);
}

void verifier_define(Verifier *verifier, Symbol *symbol) {
    if (symbol->kind == SYMBOL_SIZE)
        return;
    bool is_new = g_hash_table_add(verifier->in_scope, symbol);
    verify_that(verifier, is_new, "%s is defined twice", show_symbol(symbol));
    PUSH(verifier->arena, verifier->scope, symbol);
}

void verifier_leave(Verifier *verifier, int count) {
    while (verifier->scope.count > count)
        g_hash_table_remove(verifier->in_scope, verifier->scope.items[--verifier->scope.count]);
}

static void verify_use(Verifier *verifier, const Symbol *symbol) {
    bool is_global = symbol->kind == SYMBOL_SIZE || symbol->kind >= SYMBOL_TABLE;
    if (!is_global && !g_hash_table_contains(verifier->in_scope, symbol))
        verify_that(verifier, false, "%s is used where it has no value", show_symbol(symbol));
}

static void verify_types(Verifier *verifier, Expr *expr) {
    Expr *const *operands = expr->operands;
    bool holds = true;
    for (int i = 0; i < expr->count; i++) {
        holds &= !expr_is_field(operands[i]);
        if (expr->kind == EXPR_OP)
            holds &= operands[i]->type == operands[0]->type;
        if (expr->kind == EXPR_FIND || (expr->kind == EXPR_READ && i < expr->symbol->rank))
            holds &= operands[i]->type == TYPE_I64;
        if (expr->kind == EXPR_SELECT)
            holds &= operands[i]->type == (i == 0 ? TYPE_BOOL : expr->type);
    }
    if (expr->kind == EXPR_CONVERT)
        holds &= expr->type != TYPE_BOOL &&
                 (type_is_float(expr->type) || !type_is_float(operands[0]->type));
    if (!holds)
        verify_that(verifier, false, "the types in `%s` do not fit", expr_text(expr));
}

static void verify_statements(Verifier *verifier, Block block);

static void verify_graph(Verifier *verifier, Expr *expr, GHashTable *seen) {
    if (!g_hash_table_add(seen, expr))
        return;
    verify_types(verifier, expr);
    if (expr->kind == EXPR_READ)
        verify_use(verifier, expr->symbol);
    int outer = verifier->scope.count;
    verify_statements(verifier, expr->body);
    for (int i = 0; i < expr->count; i++)
        verify_graph(verifier, expr->operands[i], seen);
    verifier_leave(verifier, outer);
}

void verify_expr(Verifier *verifier, Expr *expr) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    verify_graph(verifier, expr, seen);
}

static void verify_exprs(Verifier *verifier, Exprs exprs) {
    EACH (expr, exprs)
        verify_expr(verifier, expr);
}

static void verify_loop(Verifier *verifier, const Stmt *loop) {
    int outer = verifier->scope.count;
    EACH (index, loop->indices) {
        verify_exprs(verifier, range_exprs(index));
        verifier_define(verifier, index);
        if (index->range.position)
            verifier_define(verifier, index->range.position);
    }
    verify_block(verifier, loop->body);
    verifier_leave(verifier, outer);
}

static void verify_stmt(Verifier *verifier, const Stmt *stmt) {
    if (stmt->kind == STMT_LOOP) {
        verify_loop(verifier, stmt);
        return;
    }
    verify_exprs(verifier, stmt_exprs(verifier->arena, stmt));
    if (stmt->kind == STMT_DECLARE)
        verifier_define(verifier, stmt->cell);
    if (stmt->cell)
        verify_use(verifier, stmt->cell);
    if (stmt->kind == STMT_WRITE && stmt->cell)
        verify_that(verifier,
                    stmt->subscripts.count == stmt->cell->rank &&
                        stmt_stored_value(stmt)->type == stmt->cell->type,
                    "a write does not fit %s", show_symbol(stmt->cell));
    if (stmt->kind == STMT_IF || stmt->kind == STMT_REQUIRE)
        verify_that(verifier, stmt->value->type == TYPE_BOOL, "a condition is no bool");
    verify_block(verifier, stmt->body);
    verify_block(verifier, stmt->otherwise);
}

static void verify_statements(Verifier *verifier, Block block) {
    EACH (stmt, block)
        verify_stmt(verifier, stmt);
}

void verify_block(Verifier *verifier, Block block) {
    int outer = verifier->scope.count;
    verify_statements(verifier, block);
    verifier_leave(verifier, outer);
}

static void verify_handover(Verifier *verifier, Exprs values, Symbols to) {
    verify_that(verifier, values.count == to.count, "%d values go to %d symbols", values.count,
                to.count);
    for (int i = 0; i < MIN(values.count, to.count); i++) {
        const Expr *value = values.items[i];
        verify_that(verifier,
                    value->type == to.items[i]->type &&
                        (expr_is_field(value) ? value->symbol->rank : 0) == to.items[i]->rank,
                    "%s is given a value of another type", show_symbol(to.items[i]));
    }
}

static void verify_region(Verifier *verifier, const Region *region, Symbols results,
                          const Node *loop);

static void verify_stage(Verifier *verifier, const Node *stage) {
    EACH (output, stage->outputs) {
        verify_that(verifier,
                    output.cell->type == output.result->type &&
                        (!output.prior || output.prior->type == output.cell->type),
                    "the types of the output %s differ", show_symbol(output.result));
        verifier_define(verifier, output.cell);
    }
    verify_block(verifier, stage->statements);
}

static void verify_node(Verifier *verifier, const Node *node, const Node *loop) {
    verify_exprs(verifier, node_exprs(verifier->arena, node));
    int outer = verifier->scope.count;
    if (node->kind == NODE_STAGE)
        verify_stage(verifier, node);
    if (node->kind == NODE_LET)
        verify_handover(verifier, (Exprs){(Expr **)&node->value, 1}, node->results);
    if (node->kind == NODE_BREAK)
        verify_handover(verifier, node->arguments, loop ? loop->results : (Symbols){0});
    if (node->kind == NODE_BRANCH) {
        verify_region(verifier, &node->body, node->results, loop);
        verify_region(verifier, &node->otherwise, node->results, loop);
    }
    if (node->kind == NODE_REPEAT) {
        verify_handover(verifier, node->arguments, node->carried);
        verifier_define(verifier, node->counter);
        EACH (carried, node->carried)
            verifier_define(verifier, carried);
        verify_region(verifier, &node->body, node->results, node);
    }
    verifier_leave(verifier, outer);
    Symbols defined = node_definitions(node);
    EACH (symbol, defined)
        verifier_define(verifier, symbol);
}

static void verify_region(Verifier *verifier, const Region *region, Symbols results,
                          const Node *loop) {
    int outer = verifier->scope.count;
    EACH (node, region->nodes)
        verify_node(verifier, node, loop);
    verify_exprs(verifier, region->results);
    if (!region->breaks)
        verify_handover(verifier, region->results, results);
    verifier_leave(verifier, outer);
}

const char *verify_program(Program *program) {
    Verifier verifier = verifier_new(program->arena);
    EACH (kernel, program->kernels) {
        Symbols results = {0};
        EACH (parameter, kernel->parameters) {
            verifier_define(&verifier, parameter.symbol);
            if (parameter.intent != INTENT_IN)
                symbols_add(&results, parameter.symbol);
        }
        verify_region(&verifier, &kernel->body, results, NULL);
        verifier_leave(&verifier, 0);
    }
    return verifier.fault;
}
