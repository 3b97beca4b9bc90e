#include "parser/syntax_error.h"

#include "lang/foreign.h"

#include <string.h>

static bool expects(const Expected *expected, TokenKind kind) {
    return expected->names[kind] != NULL;
}

static bool continues_expression(TokenKind kind) {
    return token_is_operator(kind) || kind == TOKEN_LPAREN || kind == TOKEN_LBRACKET;
}

static bool continues_assignment(TokenKind kind) {
    return (kind >= TOKEN_ASSIGN && kind <= TOKEN_MUL_ASSIGN) || token_is_name(kind) ||
           kind == TOKEN_LPAREN || kind == TOKEN_LBRACKET;
}

static bool continues_string(TokenKind kind) {
    return kind == TOKEN_TEXT || kind == TOKEN_HOLE_START;
}

// Where `witness` is expected, so are the other members, and one phrase stands for them all.
typedef struct {
    TokenKind witness;
    bool (*has_member)(TokenKind kind);
    const char *phrase;
} Group;

static const Group GROUPS[] = {
    {TOKEN_INTEGER, token_starts_expression, "an expression"},
    {TOKEN_POWER, continues_expression, "an operator"},
    {TOKEN_ADD_ASSIGN, continues_assignment,
     "an assignment (`=`, `+=`, `-=`, `*=`, `min=`, `max=`)"},
    {TOKEN_LET, token_starts_statement, "a statement"},
    {TOKEN_KERNEL, token_starts_declaration, "a declaration"},
    {TOKEN_NAME, token_is_name, "a name"},
    {TOKEN_TEXT, continues_string, "text"},
};

// Replaces the members of each expected group with its phrase.
static void add_groups(GPtrArray *choices, Expected *expected) {
    for (size_t i = 0; i < G_N_ELEMENTS(GROUPS); i++) {
        if (!expects(expected, GROUPS[i].witness))
            continue;
        g_ptr_array_add(choices, (char *)GROUPS[i].phrase);
        for (TokenKind kind = TOKEN_END; kind < (TokenKind)TOKEN_COUNT; kind++)
            if (GROUPS[i].has_member(kind))
                expected->names[kind] = NULL;
    }
}

static const char *describe_choice(Arena *arena, TokenKind kind, const char *name) {
    switch (kind) {
    case TOKEN_DOTTED_NAME: return "a module such as `std.fd`";
    case TOKEN_QUOTE: return "`\"`";
    case TOKEN_HOLE_END: return "`}`";
    default: return arena_printf(arena, "`%s`", name);
    }
}

static const char *describe_expected(Arena *arena, Expected expected) {
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    add_groups(choices, &expected);
    for (TokenKind kind = TOKEN_NAME; kind < (TokenKind)TOKEN_COUNT; kind++)
        if (expects(&expected, kind))
            g_ptr_array_add(choices, (char *)describe_choice(arena, kind, expected.names[kind]));

    GString *text = arena_string(arena);
    for (guint i = 0; i < choices->len; i++) {
        if (i > 0)
            g_string_append(text, i + 1 < choices->len ? ", " : " or ");
        g_string_append(text, choices->pdata[i]);
    }
    return text->str;
}

static const char *describe_found(Arena *arena, Token token) {
    enum { MAX_SHOWN = 40 };
    if (token.kind == TOKEN_END)
        return "the end of the file";
    const char *text = span_text(arena, token.span);
    if (g_utf8_strlen(text, -1) <= MAX_SHOWN)
        return arena_printf(arena, "`%s`", text);
    int bytes = (int)(g_utf8_offset_to_pointer(text, MAX_SHOWN) - text);
    return arena_printf(arena, "`%.*s...`", bytes, text);
}

// The first character after the span that is not a blank.
static char next_character(Span span) {
    const char *after = span.source->text + span.offset + span.length;
    return after[strspn(after, " \t")];
}

// Whether the error is at a `//`, or in words that follow one.
static bool looks_like_comment(const Parser *parser) {
    if (parser->token.kind == TOKEN_FLOOR_DIV)
        return true;
    Span slashes = parser->floor_division.span;
    if (slashes.source == NULL || span_line(slashes) != span_line(parser->previous.span))
        return false;
    return token_is_name(parser->previous.kind) && g_ascii_isalpha(next_character(slashes));
}

// The mend for a token that belongs elsewhere, or NULL.
static const char *misplaced_token_mend(const Parser *parser, const Expected *expected) {
    bool in_block = expects(expected, TOKEN_LET), at_top = expects(expected, TOKEN_KERNEL);
    bool after_value = expects(expected, TOKEN_POWER);
    switch (parser->token.kind) {
    case TOKEN_FOR: return in_block ? "a loop is a `forall`, a `sweep` or a `repeat`" : NULL;
    case TOKEN_THEN: return expects(expected, TOKEN_LBRACE) ? foreign_keyword_mend("end") : NULL;
    case TOKEN_IF: return expects(expected, TOKEN_WHERE) ? "a filter starts with `where`" : NULL;
    case TOKEN_WHERE:
        return next_character(parser->token.span) == '('
                   ? "write `if c then a else b`, or `u = value where c`"
                   : NULL;
    case TOKEN_CONST: return in_block ? "inside a block, name a value with `let`" : NULL;
    case TOKEN_LET:
    case TOKEN_VAR: return at_top ? "outside a kernel, name a value with `const`" : NULL;
    case TOKEN_RETURN:
        return in_block ? "`return` only ends the body of a `fn`, `stencil` or `stage`; a kernel "
                          "gives its results through `out` parameters"
                        : NULL;
    case TOKEN_ASSIGN: return after_value ? "to compare, use `==`" : NULL;
    case TOKEN_LPAREN: return after_value ? "to multiply, use `*`" : NULL;
    case TOKEN_QUESTION: return after_value ? "write `if c then a else b`" : NULL;
    case TOKEN_COLON:
        return after_value && expects(expected, TOKEN_RBRACKET)
                   ? "`:` keeps a whole axis; part of one is `i in a..b`"
                   : NULL;
    default: return NULL;
    }
}

// The keyword that seems to be meant as a name, as in `let map = 1`, `out = 0` or `(out: f64)`.
static const Token *keyword_as_name(const Parser *parser, const Expected *expected) {
    const Token *found = &parser->token;
    if (!expects(expected, TOKEN_NAME))
        return NULL;
    if (found->kind == TOKEN_COLON && token_is_keyword(parser->previous.kind))
        return &parser->previous;
    bool may_start_construct = found->starts_line || expects(expected, TOKEN_LET);
    bool is_assigned = next_character(found->span) == '=' || next_character(found->span) == '[';
    return token_is_keyword(found->kind) && (is_assigned || !may_start_construct) ? found : NULL;
}

static const char *likely_mend(const Parser *parser, const Expected *expected) {
    if (looks_like_comment(parser))
        return "`//` divides and rounds down; a comment starts with `#`";
    const char *mend = misplaced_token_mend(parser, expected);
    if (mend != NULL)
        return mend;
    const Token *keyword = keyword_as_name(parser, expected);
    if (keyword == NULL)
        return NULL;
    return arena_printf(parser->arena, "`%s` is a keyword, and cannot be a name",
                        span_text(parser->arena, keyword->span));
}

// A bracket that was left open on an earlier line is often the real fault.
static void note_open_bracket(const Parser *parser, const Expected *expected) {
    if (parser->open_brackets.count == 0)
        return;
    Token open = LAST(parser->open_brackets), found = parser->token;
    bool may_be_cause = open.kind == TOKEN_LBRACE
                            ? found.kind == TOKEN_END || found.kind == TOKEN_KERNEL
                            : span_line(open.span) < span_line(found.span);
    if (may_be_cause && expects(expected, token_closer(open.kind)))
        report_note(parser->diagnostics, open.span, "this `%s` is still open",
                    span_text(parser->arena, open.span));
}

// The end of the file is shown where the text ends, not on some empty line below it.
static Span error_span(const Parser *parser) {
    Span last = parser->previous.span;
    if (parser->token.kind == TOKEN_END)
        return (Span){last.source, last.offset + last.length, 0};
    return parser->token.span;
}

// Another language's keyword is a name here, so a statement that it starts fails one token later.
static bool report_foreign_keyword(const Parser *parser, const Expected *expected) {
    bool after_first_word = expects(expected, TOKEN_ADD_ASSIGN);
    Token word = after_first_word ? parser->previous : parser->token;
    const char *text = span_text(parser->arena, word.span);
    const char *mend = word.kind == TOKEN_NAME ? foreign_keyword_mend(text) : NULL;
    if (mend == NULL || looks_like_comment(parser))
        return false;
    report_error(parser->diagnostics, word.span, "`%s` is not a keyword", text);
    report_help(parser->diagnostics, "%s", mend);
    return true;
}

void report_syntax_error(Parser *parser, const Expected *expected) {
    if (parser->token.is_refused || report_foreign_keyword(parser, expected))
        return;
    report_error(parser->diagnostics, error_span(parser), "expected %s, found %s",
                 describe_expected(parser->arena, *expected),
                 describe_found(parser->arena, parser->token));
    const char *mend = likely_mend(parser, expected);
    if (mend != NULL)
        report_help(parser->diagnostics, "%s", mend);
    note_open_bracket(parser, expected);
}
