#include "sema/emit.h"

#include "sema/shapes.h"

#include <string.h>

Node *emit_node(Checker *checker, Node node) {
    Node *copy = arena_copy(checker->arena, &node, sizeof node);
    if (!checker->at.region->breaks)
        PUSH(checker->arena, checker->at.region->nodes, copy);
    return copy;
}

Stmt *emit_stmt(Checker *checker, Stmt stmt) {
    Stmt *copy = arena_copy(checker->arena, &stmt, sizeof stmt);
    PUSH(checker->arena, *checker->at.block, copy);
    return copy;
}

Block *open_block(Checker *checker, Block *block) {
    Block *outer = checker->at.block;
    checker->at.block = block;
    return outer;
}

void close_block(Checker *checker, Block *outer) {
    Block *block = checker->at.block;
    int kept = 0;
    EACH (stmt, *block) {
        // A declaration without a cell held a place for a snapshot that was never needed.
        if (stmt->kind != STMT_DECLARE || stmt->cell)
            block->items[kept++] = stmt;
        else
            stmt->value = NULL;
    }
    block->count = kept;
    checker->at.block = outer;
}

Symbol *emit_cell(Checker *checker, Span span, Symbol *cell, Expr *value) {
    emit_stmt(checker, (Stmt){.kind = STMT_DECLARE, .span = span, .cell = cell, .value = value});
    return cell;
}

static Symbol *symbol_for(Checker *checker, SymbolKind kind, const char *name, Expr *value) {
    Symbol *symbol = symbol_new(checker->program, kind, name, value->type);
    symbol->set = element_set(value);
    return symbol;
}

Expr *pin(Checker *checker, Span span, const char *name, Expr *value) {
    if (in_stage(checker)) {
        if (!expr_reads_cell(value) && !value->has_block)
            return value;
        return expr_of(
            emit_cell(checker, span, symbol_for(checker, SYMBOL_CELL, name, value), value));
    }
    // Left as a formula, a read would keep its field alive and be repeated at each use.
    if (!value->reads_field && !value->can_fail && !value->has_block)
        return value;
    Node *let = emit_node(checker, (Node){.kind = NODE_LET, .span = span, .value = value});
    PUSH(checker->arena, let->results, symbol_for(checker, SYMBOL_VALUE, name, value));
    return expr_of(let->results.items[0]);
}

Value pin_value(Checker *checker, Span span, Value value) {
    if (value.kind == VALUE_SCALAR && expr_reads_cell(value.scalar))
        value.scalar = pin(checker, span, "held", value.scalar);
    return value;
}

const Site *site_here(Checker *checker, Site site) {
    site.calls = checker->at.calls;
    site.origin = site.span;
    site.span = users_span(site.span, site.calls);
    site.in_rule = checker->at.in_rule;
    return arena_copy(checker->arena, &site, sizeof site);
}

static Message message_of(Arena *arena, const char *format, Expr *const *values) {
    Message message = {0};
    for (const char *hole = strstr(format, "{}"); hole; hole = strstr(format, "{}")) {
        PUSH(arena, message,
             (MessagePart){arena_printf(arena, "%.*s", (int)(hole - format), format)});
        PUSH(arena, message, (MessagePart){.value = *values++});
        format = hole + 2;
    }
    PUSH(arena, message, (MessagePart){format});
    return message;
}

void require_sizes(Checker *checker, Span span, Expr *condition, const char *format,
                   Expr *const *values) {
    if (expr_equals(condition, true) || checker->at.probing)
        return;
    span = users_span(span, checker->at.calls);
    Message message = message_of(checker->arena, format, values);
    bool holds_for_stage =
        !checker->at.guarded && expr_is_closed(condition) && !condition->reads_field;
    if (!in_stage(checker) || holds_for_stage)
        emit_node(checker, (Node){.kind = NODE_REQUIRE,
                                  .span = span,
                                  .value = condition,
                                  .message = message,
                                  .on_arguments = true});
    else
        emit_stmt(
            checker,
            (Stmt){.kind = STMT_REQUIRE, .span = span, .value = condition, .message = message});
}

Expr *unknown_scalar(Checker *checker, Type type) {
    return expr_of(symbol_new(checker->program, SYMBOL_CELL, "unknown", type));
}
