// Each value of a graph gets one C variable, in the outermost scope that is sure to need it.
#include "targets/c/scalars.h"

#include "ir/linear.h"
#include "ir/mesh.h"
#include "targets/c/failure.h"
#include "targets/c/mesh.h"
#include "targets/c/results.h"

#include <math.h>
#include <string.h>

enum { MAX_INLINE_LENGTH = 40, MAX_SPECULATED = 12 };

static const char *literal(Writer *writer, const Expr *constant) {
    Number value = constant->value;
    if (constant->type == TYPE_BOOL)
        return value.i ? "true" : "false";
    if (!type_is_float(constant->type)) {
        if (value.i == INT64_MIN)
            return "INT64_MIN";
        return text(writer, value.i < 0 ? "(%" G_GINT64_FORMAT ")" : "%" G_GINT64_FORMAT, value.i);
    }
    if (!isfinite(value.f))
        return text(writer, "(%s(%s)%s)", signbit(value.f) ? "-" : "", c_type(constant->type),
                    isnan(value.f) ? "NAN" : "INFINITY");
    char digits[32];
    number_format(digits, value.f, constant->type);
    return text(writer, signbit(value.f) ? "(%s%s%s)" : "%s%s%s", digits,
                strpbrk(digits, ".e") ? "" : ".0", constant->type == TYPE_F32 ? "f" : "");
}

const char *space_of(Writer *writer, const Space *space) {
    return text(writer, "spaces[%d]", space->index);
}

const char *operator_text(Writer *writer, const Expr *expr, const char *const *operands) {
    const OpInfo *info = &op_info[expr->op];
    Type type = expr->operands[0]->type;
    const char *pattern = type == TYPE_F32      ? info->c_f32
                          : type_is_float(type) ? info->c_f64
                                                : info->c_integer;
    if (writer->on_device && expr->op == OP_MUL && type_is_float(type))
        pattern = "stn_times(a, b)";
    // Arithmetic that cannot wrap is left for the C compiler, and the reader, to see through.
    if (expr->type == TYPE_I64 && expr_is_bounded(expr) &&
        (expr->op <= OP_MUL || expr->op == OP_NEG))
        pattern = info->c_f64;
    if (type == TYPE_I64 && expr->op == OP_ADD && pattern == info->c_f64 &&
        expr_is_constant(expr->operands[1]) && expr->operands[1]->value.i < 0)
        return text(writer, "%s - %" G_GINT64_FORMAT, operands[0], -expr->operands[1]->value.i);
    g_autoptr(GString) result = g_string_new(NULL);
    for (const char *at = pattern; *at; at++) {
        bool is_operand = *at >= 'a' && *at <= 'c' && !g_ascii_isalnum(at[1]) &&
                          (at == pattern || !g_ascii_isalnum(at[-1]));
        if (is_operand)
            g_string_append(result, operands[*at - 'a']);
        else
            g_string_append_c(result, *at);
    }
    return text(writer, "%s", result->str);
}

// The stride of a set's axis before a few constant ones, or 0. A call sees to it; see
// STN_DENSE_ITEM.
static int64_t known_stride(const Symbol *symbol, int axis) {
    int64_t stride =
        symbol->table || (is_set_size(symbol->extents[0]) && symbol->program->spaces.count > 0);
    for (int later = axis + 1; later < symbol->rank; later++) {
        const Expr *extent = symbol->extents[later];
        bool is_small = expr_is_constant(extent) && extent->value.i <= STN_DENSE_ITEM;
        stride =
            is_small && stride * extent->value.i <= STN_DENSE_ITEM ? stride * extent->value.i : 0;
    }
    return stride;
}

static const char *stride_of(Writer *writer, const Symbol *symbol, int axis) {
    if (known_stride(symbol, axis) > 0)
        return text(writer, "%d", (int)known_stride(symbol, axis));
    if (symbol->kind == SYMBOL_TABLE || symbol->kind == SYMBOL_ENTRIES) {
        Expr *stride = symbol->extents[axis + 1];
        for (int later = axis + 2; later < symbol->rank; later++)
            stride = expr_binary(OP_MUL, stride, symbol->extents[later]);
        return print_scalar(writer, stride);
    }
    return text(writer,
                writer->holds_fields && symbol->kind == SYMBOL_VALUE ? "%s.stride[%d]"
                                                                     : "%s_stride%d",
                name_of(symbol), axis);
}

const char *element_text(Writer *writer, const Symbol *symbol, const char *const *indices) {
    if (symbol->rank == 0)
        return name_of(symbol);
    const char *offset = "";
    for (int axis = 0; axis < symbol->rank; axis++) {
        const char *index = indices[axis];
        offset = axis == symbol->rank - 1
                     ? text(writer, "%s%s", offset, index)
                     : text(writer, "%s%s * %s + ", offset, index, stride_of(writer, symbol, axis));
    }
    const char *base =
        text(writer, writer->on_device && symbol->kind == SYMBOL_TABLE ? "%s_on_device" : "%s",
             name_of(symbol));
    if (writer->holds_fields && symbol->kind == SYMBOL_VALUE)
        base = text(writer, "((const %s *)%s.data)", c_type(symbol->type), base);
    else if (writer->holds_fields && symbol->kind == SYMBOL_ENTRIES)
        base = text(writer, "((const %s *)%s.values.data)", c_type(symbol->type),
                    space_of(writer, symbol->space));
    return text(writer, "%s[%s]", base, offset);
}

const char *print_element(Writer *writer, const Symbol *symbol, Expr *const *indices) {
    const char *texts[MAX_RANK] = {0};
    for (int axis = 0; axis < symbol->rank; axis++)
        texts[axis] = print_scalar(writer, indices[axis]);
    return element_text(writer, symbol, texts);
}

const char *print_sparse_row(Writer *writer, const Space *space, Expr *const *indices) {
    const char *row = space->rank == 1 ? "0" : print_scalar(writer, indices[0]);
    for (int axis = 1; axis < space->rank - 1; axis++) {
        const char *extent = print_scalar(writer, space->extents[axis]);
        row = text(writer, "((int64_t)%s * %s + %s)", row, extent,
                   print_scalar(writer, indices[axis]));
    }
    return row;
}

static const char *define(Writer *writer, const Expr *expr, const char *value) {
    const char *name = fresh_name(writer, "t");
    line(writer, "const %s %s = %s;", c_type(expr->type), name, value);
    return name;
}

static bool is_at_hand(const Writer *writer, Expr *expr) {
    return expr->count == 0 || g_hash_table_contains(writer->known, expr);
}

// What both ways of a choice need is computed before it, or a chain of choices would double at
// each.
static void print_common_parts(Writer *writer, const Expr *choice) {
    Contents first = contents_new(writer->arena);
    Contents second = contents_new(writer->arena);
    add_unconditional(&first, choice->operands[1], writer->known);
    add_unconditional(&second, choice->operands[2], writer->known);
    EACH (part, first.exprs)
        if (g_hash_table_contains(second.seen, part))
            print_scalar(writer, part);
}

// A little arithmetic is cheaper than a branch, and leaves the loop round it fit for vectors.
static bool is_cheap_and_safe(Writer *writer, Expr *expr, int *budget) {
    if (is_at_hand(writer, expr))
        return true;
    bool is_arithmetic =
        expr->kind == EXPR_OP && (expr->op <= OP_DIV || expr->op == OP_NEG || expr->op == OP_FMA ||
                                  op_is_comparison(expr->op));
    bool is_cheap = --*budget >= 0 &&
                    (is_arithmetic || expr->kind == EXPR_CONVERT || expr->kind == EXPR_SELECT);
    for (int i = 0; is_cheap && i < expr->count; i++)
        is_cheap = is_cheap_and_safe(writer, expr->operands[i], budget);
    return is_cheap;
}

static const char *print_choice(Writer *writer, const Expr *choice) {
    Expr *const *parts = choice->operands;
    const char *condition = print_scalar(writer, parts[0]);
    if (!is_at_hand(writer, parts[1]) && !is_at_hand(writer, parts[2]))
        print_common_parts(writer, choice);
    int budget = MAX_SPECULATED;
    if (is_cheap_and_safe(writer, parts[1], &budget) &&
        is_cheap_and_safe(writer, parts[2], &budget)) {
        const char *then = print_scalar(writer, parts[1]);
        return define(
            writer, choice,
            text(writer, "%s ? %s : %s", condition, then, print_scalar(writer, parts[2])));
    }
    const char *name = fresh_name(writer, "t");
    line(writer, "%s %s;", c_type(choice->type), name);
    int mark = open_scope(writer, "if (%s) ", condition);
    line(writer, "%s = %s;", name, print_scalar(writer, parts[1]));
    open_else(writer, mark);
    line(writer, "%s = %s;", name, print_scalar(writer, parts[2]));
    close_scope(writer, mark);
    return name;
}

static const char *print_check(Writer *writer, const Expr *check) {
    const Site *site = check->site;
    const char *value = print_scalar(writer, check->operands[0]);
    int mark = open_scope(writer, "if (!%s) ", print_scalar(writer, check->operands[1]));
    Failure failure = {writer};
    const char *shown = "";
    if (site->kind == SITE_STEP || site->kind == SITE_READ || site->kind == SITE_WRITE)
        shown = text(writer, ", (long long)%s", failure_show(&failure, check->operands[0]));
    if (site->kind == SITE_READ || site->kind == SITE_WRITE)
        shown =
            text(writer, "%s, (long long)%s", shown, failure_show(&failure, check->operands[2]));
    failure_end(&failure,
                text(writer, "return stn_fail(context, %s, %s, %s%s);",
                     site->kind == SITE_DIVISOR ? "STN_ERROR_DIVISION" : "STN_ERROR_INDEX",
                     quoted(writer, text(writer, "%%s: %s", site_format(writer->arena, site))),
                     quoted(writer, span_place(writer->arena, site->span)), shown));
    close_scope(writer, mark);
    // A variable hides a constant that fails from the C compiler's warnings about the code after.
    return expr_is_constant(check->operands[0]) ? define(writer, check, value) : value;
}

static const char *print_block_value(Writer *writer, const Expr *block) {
    const char *name = fresh_name(writer, "t");
    line(writer, "%s %s;", c_type(block->type), name);
    int mark = open_scope(writer, "%s", "");
    print_statements(writer, block->body);
    line(writer, "%s = %s;", name, print_scalar(writer, block->operands[0]));
    close_scope(writer, mark);
    return name;
}

static const char *print_operator(Writer *writer, const Expr *expr) {
    const char *operands[3] = {"", "", ""};
    for (int i = 0; i < expr->count; i++)
        operands[i] = print_scalar(writer, expr->operands[i]);
    const char *value = operator_text(writer, expr, operands);
    bool is_offset = expr->type == TYPE_I64 && expr->op == OP_ADD &&
                     expr_symbol(expr->operands[0]) && !expr_reads_cell(expr) &&
                     expr_is_constant(expr->operands[1]) && strlen(value) < MAX_INLINE_LENGTH;
    return is_offset ? text(writer, "(%s)", value) : define(writer, expr, value);
}

static const char *print_read(Writer *writer, const Expr *read) {
    const char *element = print_element(writer, read->symbol, read->operands);
    flush_queue(writer);
    if (!writer->unit->results || !writer->holds_fields || read->symbol->kind != SYMBOL_VALUE)
        return define(writer, read, element);
    const char *name = fresh_name(writer, "t"); // the field is on a GPU
    line(writer, "%s %s;", c_type(read->type), name);
    try_call(writer, "stn_fetch(context, &%s, &%s, sizeof %s)", name, element, name);
    return name;
}

static const char *print_one(Writer *writer, Expr *expr) {
    switch (expr->kind) {
    case EXPR_READ:
        return expr->has_rules ? print_scalar(writer, read_without_rules(expr))
                               : print_read(writer, expr);
    case EXPR_OP: return print_operator(writer, expr);
    case EXPR_CONVERT:
        return define(
            writer, expr,
            text(writer, "(%s)%s", c_type(expr->type), print_scalar(writer, expr->operands[0])));
    case EXPR_SELECT: return print_choice(writer, expr);
    case EXPR_CHECK: return print_check(writer, expr);
    case EXPR_FIND: {
        const char *row = print_sparse_row(writer, expr->space, expr->operands);
        return define(writer, expr,
                      text(writer, "stn_find(&%s, %s, %s)", space_of(writer, expr->space), row,
                           print_scalar(writer, expr->operands[expr->count - 1])));
    }
    default: return print_block_value(writer, expr);
    }
}

const char *print_scalar(Writer *writer, Expr *expr) {
    if (expr_is_constant(expr))
        return literal(writer, expr);
    int slot =
        expr_symbol(expr) && writer->holds_fields ? result_slot(writer->unit, expr->symbol) : -1;
    if (slot >= 0)
        return fetch_result(writer, expr->symbol, slot);
    if (expr_symbol(expr))
        return expr->symbol->kind == SYMBOL_POINTS
                   ? text(writer, "%s.count", space_of(writer, expr->symbol->space))
                   : name_of(expr->symbol);
    const char *name = g_hash_table_lookup(writer->known, expr);
    if (name)
        return name;
    // In order of creation, so that a value is there before any choice whose ways also use it.
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Contents needed = {writer->arena, seen};
    add_unconditional(&needed, expr, writer->known);
    exprs_sort(needed.exprs);
    EACH (part, needed.exprs)
        if (part != expr && !is_at_hand(writer, part))
            print_scalar(writer, part);
    name = print_one(writer, expr);
    remember(writer, expr, name);
    return name;
}
