// The printer's part for expressions.
#include "ir/print.h"

#include "ir/walk.h"

#include <string.h>

enum { MAX_BRIEF_DEPTH = 6, MAX_INLINE_LENGTH = 60 };

Printer printer_new(Arena *arena, GString *out) {
    return (Printer){.arena = arena, .out = out, .named = arena_map(arena)};
}

void print_line(Printer *printer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append_printf(printer->out, "%*s", 2 * printer->depth, "");
    g_string_append_vprintf(printer->out, format, arguments);
    g_string_append_c(printer->out, '\n');
    va_end(arguments);
}

const char *show_symbol(const Symbol *symbol) {
    bool is_global = symbol->kind == SYMBOL_SIZE || symbol->kind >= SYMBOL_TABLE;
    if (symbol->kind == SYMBOL_POINTS)
        return arena_printf(symbol->program->arena, "count(%s)", symbol->name);
    return is_global ? symbol->name
                     : arena_printf(symbol->program->arena, "%s.%d", symbol->name, symbol->id);
}

// Higher binds tighter; 0 for what is written as a call.
static int precedence(const Expr *expr) {
    if (expr->kind == EXPR_SELECT)
        return 1;
    if (expr->kind != EXPR_OP || op_is_builtin(expr->op) || expr->op >= OP_TRUNCATE)
        return 0;
    if (expr->count == 1)
        return expr->op == OP_NOT ? 2 : 6;
    if (op_is_comparison(expr->op))
        return 3;
    return expr->op == OP_ADD || expr->op == OP_SUB ? 4 : expr->op == OP_POW ? 7 : 5;
}

static const char *show(Printer *printer, Expr *expr, int depth);

static const char *show_operand(Printer *printer, Expr *expr, int binding, int depth) {
    const char *text = show(printer, expr, depth + 1);
    bool is_name = text[0] == '%' && !strchr(text, ' ');
    bool is_loose = precedence(expr) > 0 && precedence(expr) < binding && !is_name;
    return is_loose ? arena_printf(expr->program->arena, "(%s)", text) : text;
}

static const char *show_list(Printer *printer, Expr *const *exprs, int count, int depth) {
    const char *text = "";
    for (int i = 0; i < count; i++)
        text = arena_printf(exprs[i]->program->arena, "%s%s%s", text, i ? ", " : "",
                            show(printer, exprs[i], depth + 1));
    return text;
}

static const char *show_constant(const Expr *expr) {
    if (expr->type == TYPE_BOOL)
        return expr->value.i ? "true" : "false";
    if (!type_is_float(expr->type))
        return arena_printf(expr->program->arena, "%" G_GINT64_FORMAT, expr->value.i);
    char text[32];
    number_format(text, expr->value.f, expr->type);
    return arena_printf(expr->program->arena, "%s%s", text, strpbrk(text, ".en") ? "" : ".0");
}

static const char *show_read(Printer *printer, Expr *read, int depth) {
    Arena *arena = read->program->arena;
    const char *text = printer->is_brief ? read->symbol->name : show_symbol(read->symbol);
    if (read->count == 0)
        return text;
    text = arena_printf(arena, "%s[%s]", text,
                        show_list(printer, read->operands, read->symbol->rank, depth));
    Boundary boundary = read_boundary(read);
    for (int axis = 0; !printer->is_brief && axis < read->symbol->rank; axis++) {
        for (int side = 0; side < 2; side++) {
            End end = boundary.ends[axis][side];
            if (end.rule != RULE_NONE)
                text = arena_printf(arena, "%s{%d%c %s}", text, axis, "<>"[side],
                                    end.fill ? show(printer, end.fill, depth + 1)
                                             : rule_names[end.rule]);
        }
    }
    return text;
}

static const char *show_op(Printer *printer, Expr *expr, int depth) {
    Arena *arena = expr->program->arena;
    const char *name = op_info[expr->op].name;
    int binding = precedence(expr);
    if (binding == 0)
        return arena_printf(arena, "%s(%s)", name,
                            show_list(printer, expr->operands, expr->count, depth));
    const char *left = show_operand(printer, expr->operands[0], binding, depth);
    if (expr->count == 1)
        return arena_printf(arena, "%s%s%s", name, expr->op == OP_NOT ? " " : "", left);
    const char *right = show_operand(printer, expr->operands[1], binding + 1, depth);
    bool subtracts = expr->op == OP_ADD && expr_is_constant(expr->operands[1]) && right[0] == '-';
    return arena_printf(arena, "%s %s %s", left, subtracts ? "-" : name, right + subtracts);
}

static const char *show_block(Printer *printer, Expr *expr) {
    if (printer->is_brief)
        return "...";
    print_line(printer, "%%%d = block", expr->id);
    printer->depth++;
    print_block(printer, expr->body);
    print_line(printer, "gives %s", show_expr(printer, expr->operands[0]));
    printer->depth--;
    g_hash_table_add(printer->named, expr);
    return show(printer, expr, 0);
}

static const char *show_in_full(Printer *printer, Expr *expr, int depth) {
    Arena *arena = expr->program->arena;
    Expr *const *operands = expr->operands;
    switch (expr->kind) {
    case EXPR_CONSTANT: return show_constant(expr);
    case EXPR_READ: return show_read(printer, expr, depth);
    case EXPR_OP: return show_op(printer, expr, depth);
    case EXPR_BLOCK: return show_block(printer, expr);
    case EXPR_FIND:
        return arena_printf(arena, "find(%s, %s)", expr->space->name,
                            show_list(printer, operands, expr->count, depth));
    case EXPR_SELECT: {
        const char *condition = show(printer, operands[0], depth + 1);
        const char *then = show(printer, operands[1], depth + 1);
        return arena_printf(arena, "if %s then %s else %s", condition, then,
                            show(printer, operands[2], depth + 1));
    }
    default:
        if (printer->is_brief)
            return show_operand(printer, operands[0], G_MAXINT, depth);
        return arena_printf(arena, "%s(%s)",
                            expr->kind == EXPR_CHECK ? "checked" : type_info[expr->type].name,
                            show(printer, operands[0], depth + 1));
    }
}

// A long part gets a line of its own, which keeps the text of a graph linear in its size.
static const char *show(Printer *printer, Expr *expr, int depth) {
    if (printer->is_brief)
        return depth > MAX_BRIEF_DEPTH && expr->count > 0 ? "..."
                                                          : show_in_full(printer, expr, depth);
    if (!g_hash_table_contains(printer->named, expr)) {
        const char *text = show_in_full(printer, expr, depth);
        if (depth == 0 || strlen(text) <= MAX_INLINE_LENGTH)
            return text;
        print_line(printer, "%%%d = %s", expr->id, text);
        g_hash_table_add(printer->named, expr);
    }
    return arena_printf(expr->program->arena, "%%%d", expr->id);
}

const char *show_expr(Printer *printer, Expr *expr) {
    return show(printer, expr, 0);
}

const char *show_exprs(Printer *printer, Exprs exprs) {
    return show_list(printer, exprs.items, exprs.count, -1);
}

const char *expr_text(Expr *expr) {
    return show(&(Printer){.is_brief = true}, expr, 0);
}
