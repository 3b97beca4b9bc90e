#include "targets/c/writer.h"

#include "targets/bindings/c_text.h"

#include <string.h>

enum { MAX_CITED_CHARACTERS = 70 };

Writer writer_new(Unit *unit) {
    return (Writer){unit, unit->arena, arena_string(unit->arena), .known = arena_map(unit->arena),
                    .labels = arena_map(unit->arena)};
}

void writer_finish(Writer *writer) {
    g_string_append_printf(writer->unit->text, "%s\n", writer->out->str);
}

// The formatted text of a function whose last named parameter is `format`.
#define FORMATTED(name)                                                                            \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    const char *name = arena_vprintf(writer->arena, format, arguments); /* NOLINT */               \
    va_end(arguments)

const char *text(Writer *writer, const char *format, ...) {
    FORMATTED(result);
    return result;
}

void line(Writer *writer, const char *format, ...) {
    FORMATTED(content);
    g_string_append_printf(writer->out, "%*s%s\n", 4 * writer->depth, "", content);
}

int open_scope(Writer *writer, const char *format, ...) {
    FORMATTED(head);
    line(writer, "%s{", head);
    writer->depth++;
    return writer->remembered.count;
}

static void forget_since(Writer *writer, int mark) {
    while (writer->remembered.count > mark)
        g_hash_table_remove(writer->known, writer->remembered.items[--writer->remembered.count]);
}

void close_scope(Writer *writer, int mark) {
    forget_since(writer, mark);
    writer->depth--;
    line(writer, "}");
}

void close_definition(Writer *writer, int mark) {
    close_scope(writer, mark);
    g_string_insert_c(writer->out, (gssize)writer->out->len - 1, ';');
}

void open_else(Writer *writer, int mark) {
    forget_since(writer, mark);
    writer->depth--;
    line(writer, "} else {");
    writer->depth++;
}

void try_call(Writer *writer, const char *format, ...) {
    FORMATTED(call);
    line(writer, "STN_TRY(%s);", call);
}

void cite(Writer *writer, Span span) {
    const char *source = span_text(writer->arena, span);
    bool is_long = g_utf8_strlen(source, -1) > MAX_CITED_CHARACTERS;
    int bytes = (int)(is_long ? g_utf8_offset_to_pointer(source, MAX_CITED_CHARACTERS) - source
                              : (long)strlen(source));
    GString *comment = arena_string(writer->arena);
    c_append_comment(comment, text(writer, "%s: %.*s%s", span_place(writer->arena, span), bytes,
                                   source, is_long ? " ..." : ""));
    line(writer, "// %s", comment->str);
}

const char *quoted(Writer *writer, const char *string) {
    g_autoptr(GString) literal = g_string_new(NULL);
    c_append_string(literal, string);
    return text(writer, "%s", literal->str);
}

const char *fresh_name(Writer *writer, const char *stem) {
    return text(writer, "%s%d", stem, ++writer->temporaries);
}

const char *name_of(const Symbol *symbol) {
    g_autofree char *spelling = c_identifier(symbol->name);
    // Capitals and a leading underscore are the forms of macros, such as M_PI_2.
    const char *prefix =
        g_ascii_islower(spelling[0]) && !g_str_has_prefix(spelling, "stn") ? "" : "v";
    return arena_printf(symbol->program->arena, "%s%s_%d", prefix, spelling, symbol->id);
}

const char *c_type(Type type) {
    return type_info[type].c_name;
}

const char *type_constant(Type type) {
    static const char *const names[TYPE_COUNT] = {"STN_F32", "STN_F64",  "STN_U8",
                                                  "STN_I16", "STN_U16",  "STN_I32",
                                                  "STN_I64", "STN_BOOL", "STN_F64"};
    return names[type];
}

const char *scalar_initialiser(Writer *writer, Type type, const char *value) {
    return text(writer, "{.%c = %s}", type_is_float(type) ? 'f' : 'i', value);
}

void remember(Writer *writer, Expr *expr, const char *name) {
    g_hash_table_insert(writer->known, expr, (char *)name);
    PUSH(writer->arena, writer->remembered, expr);
}

void forget_reads_of(Writer *writer, const Symbol *cell) {
    EACH (expr, writer->remembered)
        if (cell ? symbols_contain(expr->varying, cell) : expr_reads_cell(expr))
            g_hash_table_remove(writer->known, expr);
}

void forget_what_changes(Writer *writer, Block body) {
    Contents contents = block_contents(writer->arena, body);
    EACH (stmt, contents.stmts)
        if (stmt->kind == STMT_WRITE)
            forget_reads_of(writer, stmt->cell);
}
